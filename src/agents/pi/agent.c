#include "pi.h"

static const struct agent_root roots[] = {
    {"PI_CODING_AGENT_DIR", ".pi/agent", "sessions"},
    {"PI_CODING_AGENT_SESSION_DIR", NULL, ""},
    {0},
};

static bool is_transcript(struct str path)
{
    return str_ends(path, ".jsonl");
}

static void read_line(struct transcript *file, struct span line, struct records *out)
{
    pi_read_entry(&pi_agent, file, line, out);
}

const struct agent pi_agent = {
    .name = "pi",
    .roots = roots,
    .is_transcript = is_transcript,
    .transcript_mark = "\"session\"",
    .state_size = sizeof(struct pi_state),
    .reader_version = 1,
    .may_hold_numbers = pi_may_hold_numbers,
    .read_line = read_line,
};
