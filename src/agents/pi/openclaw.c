/* OpenClaw: pi's entries, in a database for each of its agents, or in files before mid-2026. */
#include "pi.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#define DEPTH_MAX 16
#define FOLDERS "*/agent|*/sessions"

static const struct agent_root roots[] = {
    {"OPENCLAW_STATE_DIR", ".openclaw", "agents", FOLDERS, .is_replaced = true},
    {"OPENCLAW_STATE_DIR", ".clawdbot", "agents", FOLDERS, .is_replaced = true},
    {0},
};

struct str openclaw_session_id(struct str owner, struct str id, struct records *out)
{
    if (id.len == 0)
        return id;
    return arena_printf(&out->arena, "oc:%.*s:%.*s", STR_ARG(str_or(owner, STR("main"))),
                        STR_ARG(text_cut(id, NAME_MAX_BYTES)));
}

static bool is_transcript(struct str path)
{
    static const char *const archives[] = {".reset.", ".deleted.", ".bak.", ".checkpoint.",
                                           ".trajectory."};
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        if (str_contains(path_base(path), archives[i]))
            return false;
    }
    return str_ends(path, ".jsonl") && str_ends(path_parent(path), "/sessions");
}

static void read_line(struct transcript *file, struct span line, struct records *out)
{
    pi_read_entry(&openclaw_agent, file, line, out);
}

static bool is_database(struct str path)
{
    return str_is(path_base(path), "openclaw-agent.sqlite");
}

static struct span entry_in(struct row_cursor *row)
{
    struct span entry = row_json(row, "event_json");
    return span_given(entry) ? entry : row_json(row, "event_zstd");
}

/* A subagent names its parent by a key, under which one session follows another. */
static void find_root(struct pi_state *state, const struct feed_row *at, struct records *out)
{
    struct row_cursor *window = at->group;
    for (int depth = 0; depth < DEPTH_MAX; depth++) {
        if (!str_contains(row_bytes(window, "session_key"), ":subagent:"))
            return;
        struct str parent_key =
            str_or(row_bytes(window, "spawned_by"), row_bytes(window, "parent_session_key"));
        window = DATABASE_QUERY(at->database, "sources/openclaw#window",
                                arena_copy(&out->arena, parent_key),
                                arena_copy(&out->arena, row_bytes(window, "created_at")));
        if (!row_next(window))
            return;
        str_copy(state->root_id, sizeof(state->root_id),
                 row_name(window, "session_id", NAME_MAX_BYTES, out));
    }
}

static void enter_session(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct pi_state *state = file->state;
    struct str id = row_name(at->group, "session_id", NAME_MAX_BYTES, out);
    str_copy(state->session_id, sizeof(state->session_id), id);
    time_of_number(row_int(at->group, "created_at"), &state->last_ms);
    find_root(state, at, out);
    struct row_cursor *first = DATABASE_QUERY(at->database, "sources/openclaw#first_entry", id);
    struct span header = row_next(first) ? entry_in(first) : (struct span){0};
    if (span_is(span_get(header, "type"), "session"))
        pi_read_header(state, header, out);
}

/* A summary names no model, and the entry that did may have been read at an earlier look. */
static void recall_model(struct pi_state *state, const struct feed_row *at, struct records *out)
{
    struct row_cursor *row = DATABASE_QUERY(at->database, "sources/openclaw#entries_before",
                                            row_bytes(at->group, "key"), row_bytes(at->row, "key"));
    while (row_next(row) && !pi_note_model(state, entry_in(row), out))
        continue;
}

static void read_entry(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct pi_state *state = file->state;
    if (state->session_id[0] == '\0') {
        enter_session(file, at, out);
        recall_model(state, at, out);
    }
    struct row_cursor *row = DATABASE_QUERY(at->database, "sources/openclaw#entry",
                                            row_bytes(at->group, "key"), row_bytes(at->row, "key"));
    if (row_next(row))
        pi_read_entry(&openclaw_agent, file, entry_in(row), out);
}

/* Unless the user gives one, a session's name is the end of its key, which is no title. */
static void read_name(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct pi_state *state = file->state;
    struct str name = records_copy(out, row_bytes(at->row, "display_name"), NAME_MAX_BYTES);
    if (name.len == 0 || str_ends(row_bytes(at->row, "session_key"), name.ptr))
        return;
    enter_session(file, at, out);
    state->last_ms = state->started_ms;
    if (state->started_ms == 0 || state->root_id[0] != '\0')
        return;
    struct dialogue dialogue = pi_dialogue(&openclaw_agent, file, out);
    *dialogue_activity(&dialogue) =
        (struct activity){.title = title_of(out, name), .title_rank = TITLE_CHOSEN};
}

static const char *const tables[] = {"session_windows", "transcript_events",
                                     "transcript_rewrite_watermarks", NULL};

static const struct feed feeds[] = {
    {"sources/openclaw#sessions", "sources/openclaw#entries", read_entry},
    {"sources/openclaw#plain_sessions", "sources/openclaw#plain_entries", read_entry,
     .is_fallback = true},
    {"sources/openclaw#names", NULL, read_name, .is_extra = true},
    {0},
};

const struct agent openclaw_agent = {
    .name = "openclaw",
    .roots = roots,
    .is_transcript = is_transcript,
    .transcript_mark = "\"session\"",
    .state_size = sizeof(struct pi_state),
    .reader_version = 1,
    .may_hold_numbers = pi_may_hold_numbers,
    .read_line = read_line,
    .is_database = is_database,
    .tables = tables,
    .feeds = feeds,
    .sent_otlp = openclaw_sent_otlp,
    .read_otlp = openclaw_read_otlp,
};
