/* `tma1 statusline`. Claude Code runs it at every redrawing, so one deadline covers start-up, the
 * input and the daemon, and what has not come by then is left out. */
#include "lock.h"
#include "statusline_print.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/budget/budgets.h"
#include "tma1/cli/command.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/client.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define TIMEOUT_MS 50
#define TIMEOUT_MS_MAX 60000
/* For printing and exiting. */
#define RESERVE_MS 15
/* Of that reserve, for a start so slow that the limits would else never reach the daemon, or that
 * whoever gives the input has not had a turn. */
#define LEAST_WAIT_MS 5
#define INPUT_MAX_BYTES ((size_t)1024 * 1024)
#define CHUNK_BYTES ((size_t)16 * 1024)

#define SCHEDULER_FIGURES "/proc/self/schedstat"
#define FIGURES_MAX_BYTES 256

/* The time that this process has run and, where the system tells, has waited for a processor. On a
 * busy machine that wait is most of the start. */
static int64_t age_ms(void)
{
    struct buf figures = BUF_INIT;
    int64_t waited_ns = 0;
    if (fs_read_file(SCHEDULER_FIGURES, FIGURES_MAX_BYTES, &figures, NULL) == 0) {
        struct str rest = buf_str(&figures), ran, waited;
        if (str_split(&rest, ' ', &ran) && str_split(&rest, ' ', &waited))
            (void)str_to_int(waited, &waited_ns);
    }
    buf_release(&figures);
    return (int64_t)clock() * MS_PER_SECOND / CLOCKS_PER_SEC + waited_ns / NS_PER_MS;
}

static int64_t time_left(int64_t deadline)
{
    int64_t left = deadline - clock_steady_ms();
    return left > LEAST_WAIT_MS ? left : LEAST_WAIT_MS;
}

/* Stops at the first whole object, since the pipe may stay open. What is already there is read
 * even after the deadline. */
static int read_input(struct buf *text, struct span *input, int64_t deadline, struct error *err)
{
    if (isatty(STDIN_FILENO))
        return error_set(err, "it reads Claude Code's JSON on stdin; see 'tma1 help statusline'");
    deadline = clock_steady_ms() + time_left(deadline);
    for (;;) {
        struct pollfd waiting = {STDIN_FILENO, POLLIN};
        int64_t left = deadline - clock_steady_ms();
        if (poll(&waiting, 1, left > 0 ? (int)left : 0) == 0)
            return error_set(err, "no whole input came in time");
        ssize_t got = read(STDIN_FILENO, buf_reserve(text, CHUNK_BYTES), CHUNK_BYTES);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return error_errno(err, "cannot read the input");
        buf_set_len(text, text->len + (got > 0 ? (size_t)got : 0));
        if (text->len > INPUT_MAX_BYTES)
            return error_set(err, "the input is larger than 1 MiB");
        if (span_parse(buf_str(text), input, err) == 0)
            return span_type(*input) == SPAN_OBJECT ? 0 : error_set(err, "the input is no object");
        if (got == 0)
            return error_wrap(err, "cannot read the input");
    }
}

/* Leaves the URL without a day when the zone cannot be loaded. */
static void add_today(struct buf *url)
{
    char *name = zone_local_name();
    struct error err;
    struct budget day = {PERIOD_DAY, .zone = zone_load(str_of(name), &err)};
    if (day.zone) {
        int64_t from_ms, before_ms;
        budget_bounds(&day, clock_now_ms(), &from_ms, &before_ms);
        buf_printf(url, "from=%" PRId64 "&to=%" PRId64 "&", from_ms, before_ms);
    }
    zone_free(day.zone);
    free(name);
}

static bool find_daemon(const char *data_dir, struct lock_holder *daemon)
{
    if (data_dir)
        return lock_find_daemon(&(struct config){.data_dir = (char *)data_dir}, daemon);
    struct config config;
    struct error err;
    if (config_load(&config, false, &err) < 0)
        return false;
    bool is_found = lock_find_daemon(&config, daemon);
    config_release(&config);
    return is_found;
}

/* Absent when no daemon answers in time. */
static struct span ask_daemon(const char *data_dir, struct str input, int64_t deadline,
                              struct buf *reply)
{
    static const char *const headers[] = {"Content-Type: application/json", "Expect:", NULL};
    struct span answer = {0};
    struct lock_holder daemon;
    if (!find_daemon(data_dir, &daemon))
        return answer;
    struct buf url = BUF_INIT;
    buf_printf(&url, "%s/api/statusline?", daemon.url);
    add_today(&url);
    http_start_library();
    int64_t left = time_left(deadline);
    buf_printf(&url, "wait=%" PRId64, left / 2);
    const struct http_call call = {
        "POST", url.data, headers, input, .timeout_ms = (uint64_t)left, .bearer = daemon.token};
    struct error err;
    if (http_fetch(&call, reply, &err) == 200)
        (void)span_parse(buf_str(reply), &answer, NULL);
    buf_release(&url);
    return answer;
}

static int run_statusline(const struct invocation *invocation, struct error *err)
{
    const char *given = flag_value(invocation, "timeout");
    int64_t timeout_ms = TIMEOUT_MS;
    if (given &&
        (!str_to_int(str_of(given), &timeout_ms) || timeout_ms < 1 || timeout_ms > TIMEOUT_MS_MAX))
        return error_set(err, "--timeout must be from 1 to %d ms, not '%s'", TIMEOUT_MS_MAX, given);
    int64_t deadline = clock_steady_ms() - age_ms() + timeout_ms - RESERVE_MS;

    struct buf text = BUF_INIT, reply = BUF_INIT, out = BUF_INIT;
    struct writer facts = {0};
    struct span input = {0};
    int rc = read_input(&text, &input, deadline, err);
    if (rc == 0) {
        statusline_write(
            &facts, input,
            ask_daemon(flag_value(invocation, "data-dir"), span_source(input), deadline, &reply),
            clock_now_ms());
        if (flag_value(invocation, "json"))
            terminal_add_json(&out, buf_str(&facts.text));
        else
            statusline_add(&out, (struct span){facts.text.data, facts.text.len}, clock_now_ms());
        buf_add_char(&out, '\n');
        rc = command_print(buf_str(&out), err);
    }
    buf_release(&facts.text);
    buf_release(&out);
    buf_release(&reply);
    buf_release(&text);
    return rc;
}

const struct command statusline_command = {
    .name = "statusline",
    .summary = "Print Claude Code's status line: cost, context, cache, limits and findings",
    .details = "It reads the JSON that Claude Code gives a status line, and passes the limits in\n"
               "it on to 'tma1 blocks'. Without a daemon it prints what that input holds.\n"
               "'tma1 install --statusline' sets it up.",
    .flags = {{"data-dir", "DIR", "the daemon's data directory (default: TMA1_DATA_DIR)"},
              {"timeout", "MS", "the longest it may take (default: 50)"},
              {"json", NULL, "print JSON"}},
    .run = run_statusline,
};
