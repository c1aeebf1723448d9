#include "claude_code.h"

#include "tma1/base/fs.h"

static const struct agent_root roots[] = {
    {"CLAUDE_CONFIG_DIR", ".claude", "projects"},
    {NULL, ".config/claude", "projects"},
    {0},
};

static bool is_transcript(struct str path)
{
    struct str name = path_base(path);
    if (str_is(name, "calls.jsonl.record"))
        return true;
    return str_ends(name, ".jsonl") && !str_is(name, "journal.jsonl") && !str_starts(name, "._") &&
           !str_ends(path_parent(path), "/tool-results");
}

const struct agent claude_code_agent = {
    .name = "claude_code",
    .roots = roots,
    .is_transcript = is_transcript,
    .transcript_mark = "\"sessionId\"",
    .state_size = sizeof(struct claude_state),
    .reader_version = 1,
    .may_hold_numbers = claude_may_hold_numbers,
    .read_line = claude_read_line,
    .read_hook = claude_read_hook,
    .sent_otlp = claude_sent_otlp,
    .read_otlp = claude_read_otlp,
};
