/* tma1-hook: hands one hook event to the daemon and prints the reply, or spools the event.
 *
 * An agent acts on a hook's exit status and output, and waits for it. So whatever goes wrong, this
 * program ends soon, with status 0 and nothing on stdout. */
#include "hook.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/mask.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* For the calls that cannot be given a deadline: writing to a disk, or to a pipe nobody reads. */
#define BLOCKING_SECONDS_MAX 5

static const char usage[] =
    "usage: tma1-hook [--source NAME] [--port PORT] [--data-dir DIRECTORY]\n"
    "\n"
    "Sends the hook event on stdin to tma1 and prints its reply. While tma1 is away, keeps the\n"
    "event in the data directory. The defaults are claude_code, TMA1_PORT or 14318, and\n"
    "TMA1_DATA_DIR or ~/.tma1.\n";

static void give_up(int signal_number)
{
    (void)signal_number;
    _exit(0);
}

static void handle_signals(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGALRM, give_up);
    (void)signal(SIGABRT, give_up); /* no memory */
}

/* Returns false when the event is lost. */
static bool deliver(const struct options *options, struct buf *payload, int64_t time_ms)
{
    char id[ENVELOPE_ID_SIZE];
    envelope_mint_id(id);
    const struct envelope event = {
        .id = str_of(id),
        .source = str_of(options->source),
        .time_ms = time_ms,
        .body = buf_str(payload),
    };
    if (!envelope_is_word(event.source)) {
        (void)fprintf(stderr, "tma1-hook: '%s' is not the name of a source\n", options->source);
        return false;
    }

    struct buf reply = BUF_INIT;
    bool acknowledged = post_event(options, &event, &reply);
    if (acknowledged)
        (void)fs_write_all(STDOUT_FILENO, buf_str(&reply));
    buf_release(&reply);
    if (acknowledged)
        return true;

    /* The daemon masks what it receives; what goes to the disk from here is masked here. */
    if (str_starts(str_trim(event.body), "{"))
        mask_json(payload->data, payload->len);
    else
        mask_text(payload->data, payload->len);
    return options->data_dir && spool_keep(options->data_dir, &event);
}

static void handle_event(const struct options *options)
{
    int64_t time_ms = clock_now_ms();
    struct buf payload = BUF_INIT;
    bool safe = input_read(&payload);
    alarm(BLOCKING_SECONDS_MAX);
    if (safe && str_trim(buf_str(&payload)).len > 0)
        safe = deliver(options, &payload, time_ms);
    if (!safe && !(options->data_dir && spool_count_dropped(options->data_dir, 1)))
        post_loss(options);
    buf_release(&payload);
}

int main(int argc, char **argv)
{
    handle_signals();
    struct options options;
    options_read(&options, argc, argv);
    if (options.wants_help || isatty(STDIN_FILENO))
        (void)fputs(usage, stderr);
    else
        handle_event(&options);
    options_release(&options);
    return 0;
}
