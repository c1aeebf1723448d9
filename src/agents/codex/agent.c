#include "codex.h"

#include "tma1/base/fs.h"

static const struct agent_root roots[] = {
    {"CODEX_HOME", ".codex", "sessions"},
    {"CODEX_HOME", ".codex", "archived_sessions"},
    {0},
};

static bool is_transcript(struct str path)
{
    struct str name = path_base(path);
    return (str_ends(name, ".jsonl") || str_ends(name, ".jsonl.zst")) && !str_starts(name, ".");
}

const struct agent codex_agent = {
    .name = "codex",
    .roots = roots,
    .is_transcript = is_transcript,
    .transcript_mark = "\"session_meta\"",
    .state_size = sizeof(struct codex_state),
    .reader_version = 1,
    .may_hold_numbers = codex_may_hold_numbers,
    .read_line = codex_read_line,
    .read_hook = codex_read_hook,
    .sent_otlp = codex_sent_otlp,
    .read_otlp = codex_read_otlp,
};
