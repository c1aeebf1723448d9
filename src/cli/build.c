/* tma1 build: runs a command as if directly, and records it on the side. */
#include "tma1/cli/command.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/cli/terminal.h"
#include "tma1/sensors/place.h"
#include "wrapper/relay.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_DEBOUNCE "2s"

static char *const colour_settings[] = {
    "FORCE_COLOR=1",      "CLICOLOR_FORCE=1", "CARGO_TERM_COLOR=always",
    "RUSTC_COLOR=always", "PY_COLORS=1",      "MYPY_FORCE_COLOR=1",
};

/* Reads forms such as "500ms", "1.5s" and "1m30s". */
static int parse_debounce(const char *text, int64_t *ms, struct error *err)
{
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"ms", 1}, {"s", MS_PER_SECOND}, {"m", MS_PER_MINUTE}, {"h", MS_PER_HOUR}};
    double total = 0;
    const char *at = text;
    for (bool has_part = true; has_part;) {
        size_t digits = strspn(at, "0123456789.");
        double number;
        has_part = false;
        for (size_t i = 0; !has_part && i < COUNT_OF(units); i++) {
            has_part = str_starts(str_of(at + digits), units[i].name) &&
                       str_to_double((struct str){at, digits}, &number);
            if (has_part) {
                total += number * (double)units[i].ms;
                at += digits + strlen(units[i].name);
            }
        }
    }
    if (*at != '\0' || total < 1 || total > MS_PER_DAY)
        return error_set(
            err, "'--debounce' takes a time from 1ms to 24h, such as 500ms or 1m30s, not '%s'",
            text);
    *ms = (int64_t)total;
    return 0;
}

/* POSIX extended, with what people bring from other dialects: a leading (?i), (?:...) and \d. */
static int parse_filter(const char *text, regex_t *filter, struct error *err)
{
    struct str rest = str_of(text);
    bool ignores_case = str_starts(rest, "(?i)");
    rest = str_skip(rest, ignores_case ? strlen("(?i)") : 0);
    struct buf pattern = BUF_INIT;
    bool in_set = false;
    while (rest.len > 0) {
        size_t len = rest.ptr[0] == '\\' ? 2 : 1;
        bool opens_group = !in_set && str_starts(rest, "(?:");
        if (str_starts(rest, "\\d"))
            buf_add_cstr(&pattern, in_set ? "0-9" : "[0-9]");
        else
            buf_add_str(&pattern, str_head(rest, len));
        in_set = rest.ptr[0] == '[' || (in_set && rest.ptr[0] != ']');
        rest = str_skip(rest, opens_group ? strlen("(?:") : len);
    }
    int rc = regcomp(filter, buf_cstr(&pattern),
                     REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0));
    buf_release(&pattern);
    if (rc == 0)
        return 0;
    char cause[256];
    regerror(rc, filter, cause, sizeof(cause));
    return error_set(err, "'--filter-regex' cannot use '%s': %s", text, cause);
}

static int read_flags(const struct invocation *invocation, struct recorder *recorder,
                      regex_t *filter, struct error *err)
{
    const char *debounce = flag_value(invocation, "debounce");
    const char *pattern = flag_value(invocation, "filter-regex");
    if (parse_debounce(debounce ? debounce : DEFAULT_DEBOUNCE, &recorder->debounce_ms, err) < 0)
        return -1;
    if (!flag_value(invocation, "watch"))
        recorder->debounce_ms = 0;
    recorder->inverts_filter = flag_value(invocation, "filter-invert") != NULL;
    if (recorder->inverts_filter && !pattern)
        return error_set(err, "'--filter-invert' needs '--filter-regex'");
    if (pattern && parse_filter(pattern, filter, err) < 0)
        return -1;
    recorder->filter = pattern ? filter : NULL;
    return 0;
}

static bool is_setting(const char *word)
{
    size_t len = 0;
    while (isalnum((unsigned char)word[len]) || word[len] == '_')
        len++;
    return len > 0 && !isdigit((unsigned char)word[0]) && word[len] == '=';
}

/* The command's own settings come last, and win. */
static char **settings_of(const struct invocation *invocation, size_t own_count)
{
    bool is_plain = flag_value(invocation, "no-color") || str_of(getenv("NO_COLOR")).len > 0;
    size_t count = is_plain ? 0 : COUNT_OF(colour_settings);
    char **settings = xcalloc(count + own_count + 1, sizeof(*settings));
    memcpy(settings, colour_settings, count * sizeof(*settings));
    memcpy(settings + count, invocation->program, own_count * sizeof(*settings));
    return settings;
}

static struct build_event describe_run(const struct invocation *invocation, const char *name,
                                       const char *home, struct arena *arena)
{
    char *cwd = getcwd(NULL, 0);
    struct place place = place_find(arena, str_of(cwd ? cwd : "/"), str_of(home));
    free(cwd);
    struct buf command = BUF_INIT;
    for (char *const *word = invocation->program; *word; word++)
        buf_printf(&command, "%s%s", word == invocation->program ? "" : " ", *word);
    char id[ENVELOPE_ID_SIZE];
    envelope_mint_id(id);
    const struct build_event run = {
        .run_id = arena_copy(arena, str_of(id)),
        .project = str_or(str_of(flag_value(invocation, "project")), path_base(place.root)),
        .root = place.root,
        .tree = place.tree,
        .tag = str_or(str_of(flag_value(invocation, "tag")), str_of(name)),
        .command = arena_copy(arena, buf_str(&command)),
    };
    buf_release(&command);
    return run;
}

static int run(const struct invocation *invocation, struct error *err)
{
    char *const *program = invocation->program;
    while (program && *program && is_setting(*program))
        program++;
    if (!program || !*program)
        return error_set(err, "no command to run; see 'tma1 help build'");
    struct recorder recorder = {0};
    regex_t filter;
    if (read_flags(invocation, &recorder, &filter, err) < 0)
        return -1;
    struct child child;
    char **settings = settings_of(invocation, (size_t)(program - invocation->program));
    int rc = child_start(&child, program, settings, err);
    free(settings);
    if (rc < 0)
        return -1;

    struct config config = {0};
    struct arena texts = {0};
    bool can_store = config_load(&config, false, err) == 0;
    recorder.run = describe_run(invocation, program[0], can_store ? config.home : "/", &texts);
    recorder.courier = courier_start(can_store ? &config : NULL);
    recorder_start(&recorder);
    int status = relay_run(&child, &recorder);
    recorder_finish(&recorder, status);
    int64_t lost = courier_finish(recorder.courier);
    if (lost > 0)
        error_set(err, "no daemon took %lld of its events, nor did the spool in '%s'",
                  (long long)lost, config.data_dir);
    if (lost > 0 || !can_store) {
        error_wrap(err, "warning: this run is not recorded in full");
        terminal_complain("build", str_of(err->message));
    }
    _exit(status);
}

const struct command build_command = {
    .name = "build",
    .operand = "[--] [NAME=value]... COMMAND [ARG]...",
    .operands = OPERANDS_PROGRAM,
    .summary = "Run a build or test, and let agents see how it went",
    .details = "The command runs without a shell. Its input, output, signals and exit status pass\n"
               "unchanged, with or without a daemon.",
    .flags =
        {
            {"watch", NULL, "for a command that keeps running: record its output as it comes"},
            {"debounce", "TIME", "how long --watch gathers lines (default: " DEFAULT_DEBOUNCE ")"},
            {"filter-regex", "RE", "record only the lines that match"},
            {"filter-invert", NULL, "record only the lines that do not"},
            {"tag", "NAME", "what to call this build (default: the command's first word)"},
            {"project", "NAME", "the project's name in its rows (default: this folder's)"},
            {"no-color", NULL, "do not ask the command for colour; NO_COLOR does the same"},
        },
    .run = run,
};
