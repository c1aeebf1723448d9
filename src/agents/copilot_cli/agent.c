#include "copilot_cli.h"

#include "tma1/base/fs.h"

static const struct agent_root roots[] = {
    {"COPILOT_HOME", ".copilot", "session-state", "*"},
    {0},
};

/* Early releases kept `<id>.jsonl` in place of a folder. */
static bool is_transcript(struct str path)
{
    return str_is(path_base(path), "events.jsonl") ||
           (str_ends(path, ".jsonl") && str_ends(path_parent(path), "/session-state"));
}

static bool may_hold_numbers(const struct transcript *file, struct str line)
{
    (void)file;
    return str_contains(line, "\"session.") || str_contains(line, ".message\"");
}

static bool sent_otlp(const struct otlp_item *item)
{
    return otlp_service_is(item, "github-copilot") || str_is(item->scope, "github.copilot");
}

const struct agent copilot_cli_agent = {
    .name = "copilot_cli",
    .roots = roots,
    .is_transcript = is_transcript,
    .transcript_mark = "\"session.start\"",
    .state_size = sizeof(struct copilot_state),
    .reader_version = 1,
    .may_hold_numbers = may_hold_numbers,
    .read_line = copilot_read_line,
    .sent_otlp = sent_otlp,
    .read_otlp = copilot_read_otlp,
};
