/* Messages, events and limits. These rows are never merged, but where several sources report one
 * of them, a claim in the ledger decides whose row stands. */
#include "parts.h"

#include "tma1/base/text.h"

#define EVENT_PATH_MAX 512
#define COMMAND_PREFIX_MAX 200

struct claim {
    int64_t strength;
    int64_t time_ms;
    int64_t file_created_ms;
    int64_t session_key;
    struct str event_type; /* with time_ms, these two find an event's row */
    struct str event_id;
};

static const struct field claim_table[] = {
    FIELD(struct claim, strength, KEPT),        FIELD(struct claim, time_ms, KEPT),
    FIELD(struct claim, file_created_ms, KEPT), FIELD(struct claim, session_key, KEPT),
    FIELD(struct claim, event_type, KEPT),      FIELD(struct claim, event_id, KEPT),
};

static const struct fields claim_fields = FIELDS_OF(struct claim, claim_table);

static bool is_weaker(const struct claim *a, const struct claim *b)
{
    if (a->strength != b->strength)
        return a->strength < b->strength;
    if (a->time_ms != b->time_ms)
        return a->time_ms > b->time_ms;
    if (a->session_key == b->session_key)
        return false;
    if (a->file_created_ms != b->file_created_ms)
        return a->file_created_ms > b->file_created_ms;
    return a->session_key > b->session_key;
}

/* Returns whether `claim` now stands. `rival` is the one that stood before, or zeroed. */
static bool stake(struct merger *merger, int64_t scope, struct str subject,
                  const struct claim *claim, struct claim *rival)
{
    struct ledger *ledger = merger->ledger;
    struct db_arg key = INT_ARG(hash_bytes(subject));
    *rival = (struct claim){0};
    if (LEDGER_RUN(ledger, "ledger/claims#add", INT_ARG(scope), key, INT_ARG(claim->time_ms),
                   ledger_pack(ledger, &claim_fields, claim)))
        return true;
    sqlite3_stmt *query = LEDGER_BIND(ledger, "ledger/claims#find", INT_ARG(scope), key);
    if (ledger_load(ledger, query, &merger->arena, &claim_fields, rival) && is_weaker(claim, rival))
        return false;
    LEDGER_RUN(ledger, "ledger/claims#put", INT_ARG(scope), key, INT_ARG(claim->time_ms),
               ledger_pack(ledger, &claim_fields, claim));
    return true;
}

static const char *const type_names[] = {
    [MESSAGE_USER] = "user",
    [MESSAGE_ASSISTANT] = "assistant",
    [MESSAGE_THINKING] = "thinking",
    [MESSAGE_TOOL_USE] = "tool_use",
    [MESSAGE_TOOL_RESULT] = "tool_result",
    [MESSAGE_USAGE] = "usage",
};

static struct str role_of(const struct message *message)
{
    bool from_user = message->type == MESSAGE_USER || message->type == MESSAGE_TOOL_RESULT;
    return str_of(from_user ? "user" : "assistant");
}

static bool claim_message(struct merger *merger, const struct record *record)
{
    const struct origin *origin = &record->origin;
    const struct claim claim = {
        /* A subagent's file can repeat lines of the main thread. */
        .strength = 2 * origin->rank + (origin->agent_id.len == 0),
        .file_created_ms = origin->file_created_ms,
        .time_ms = origin->time_ms,
        .session_key = session_get(merger, origin->agent_source, origin->session_id)->key,
    };
    struct claim rival;
    const struct message *message = &record->message;
    int64_t scope = message->is_retold ? 0 : origin->time_ms;
    bool stands = stake(merger, scope, message->id, &claim, &rival);
    if (stands && rival.strength != 0 && rival.time_ms != claim.time_ms)
        ROWS_DELETE(&merger->rows, TABLE_MESSAGES, SQL_ARG_INT("ts", rival.time_ms),
                    SQL_ARG_TEXT("role", role_of(message)),
                    SQL_ARG_TEXT("message_type", str_of(type_names[message->type])),
                    SQL_ARG_TEXT("source_record_id", message->id));
    return stands;
}

void message_claims_visit(struct ledger *ledger,
                          void (*visit)(const struct message_claim *claim, void *arg), void *arg)
{
    struct db *db = &ledger->db;
    sqlite3_stmt *query = db_bind(db, "ledger/privacy#claims", NULL, 0);
    struct claim claim;
    while (db_next(db, query)) {
        uint64_t id_hash = (uint64_t)sqlite3_column_int64(query, 1);
        if (fields_unpack(db_bytes(query, 0), &claim_fields, &claim) && claim.event_type.len == 0)
            visit(&(struct message_claim){id_hash, claim.session_key, claim.time_ms}, arg);
    }
}

void message_merge(struct merger *merger, const struct record *record)
{
    const struct origin *origin = &record->origin;
    const struct message *message = &record->message;
    if (origin->time_ms < merger->text_since_ms ||
        ((message->may_be_copied || message->is_retold) && !claim_message(merger, record)) ||
        merger->gate.omits_text)
        return;
    struct tool tool = {.name = message->tool_name};
    if (tool.name.len == 0 && message->tool_use_id.len > 0)
        tool_find(merger, origin, message->tool_use_id, &tool);
    const char *author = message->from_person ? "person" : "agent";
    ROWS_PUT(&merger->rows, TABLE_MESSAGES, SQL_ARG_INT("ts", origin->time_ms),
             SQL_ARG_TEXT("role", role_of(message)),
             SQL_ARG_TEXT("message_type", str_of(type_names[message->type])),
             SQL_ARG_TEXT("source_record_id", message->id),
             SQL_ARG_TEXT("session_id", session_of(merger, origin)->opening.session_id),
             SQL_ARG_TEXT("content", message->content), SQL_ARG_TEXT("model", message->model),
             SQL_ARG_TEXT("tool_name", tool.name),
             SQL_ARG_TEXT("tool_use_id", message->tool_use_id), int_or_null("input_tokens", 0),
             int_or_null("output_tokens", 0), int_or_null("cache_read_tokens", 0),
             int_or_null("cache_creation_tokens", 0), int_or_null("reasoning_tokens", 0),
             int_or_null("duration_ms", 0), SQL_ARG_TEXT("agent_source", origin->agent_source),
             SQL_ARG_TEXT("agent_id", origin->agent_id),
             text_or_null("origin", str_of(message->type == MESSAGE_USER ? author : "")),
             SQL_ARG_TEXT("host", merger->host), SQL_ARG_TEXT("user", merger->user));
}

/* A hook says more than a transcript, unless only the transcript knows that the tool failed. */
enum event_strength {
    IMPLIED = 1,
    HOOKED,
    IMPLIED_FAILURE,
    HOOKED_FAILURE,
};

static bool is_hooked(int64_t strength)
{
    return strength == HOOKED || strength == HOOKED_FAILURE;
}

static void withdraw_event(struct merger *merger, struct str agent_source,
                           const struct claim *claim)
{
    ROWS_DELETE(&merger->rows, TABLE_EVENTS, SQL_ARG_INT("ts", claim->time_ms),
                SQL_ARG_TEXT("agent_source", agent_source),
                SQL_ARG_TEXT("event_type", claim->event_type),
                SQL_ARG_TEXT("source_record_id", claim->event_id));
}

static bool claim_event(struct merger *merger, const struct record *record, struct str session_id)
{
    const struct origin *origin = &record->origin;
    const struct event *event = &record->event;
    bool failed = str_is(event->type, "PostToolUseFailure");
    struct claim claim = {
        .strength = failed ? IMPLIED_FAILURE : IMPLIED,
        .time_ms = origin->time_ms,
        .event_type = event->type,
        .event_id = event->id,
    };
    if (origin->rank == RANK_HOOK)
        claim.strength = failed ? HOOKED_FAILURE : HOOKED;
    struct claim rival;
    bool stands = stake(merger, session_key(origin->agent_source, session_id), event->subject,
                        &claim, &rival);
    /* Each hook is an event of its own, however like another it is. */
    if (is_hooked(claim.strength) && is_hooked(rival.strength))
        return true;
    if (stands && rival.strength != 0)
        withdraw_event(merger, origin->agent_source, &rival);
    return stands;
}

/* Where both have a message, ours stays. */
void claim_absorb(struct merger *merger, sqlite3_stmt *row, struct str agent_source,
                  const struct map *withheld, struct map *superseded)
{
    struct ledger *ledger = merger->ledger;
    struct db_arg scope = INT_ARG(sqlite3_column_int64(row, 1)),
                  key = INT_ARG(sqlite3_column_int64(row, 2));
    struct claim theirs, ours;
    if (!fields_unpack(db_bytes(row, 0), &claim_fields, &theirs))
        return;
    int64_t session = theirs.event_type.len > 0 ? sqlite3_column_int64(row, 1) : theirs.session_key;
    if (map_get(withheld, number_key(&session)))
        return;
    if (ledger_load(ledger, LEDGER_BIND(ledger, "ledger/claims#find", scope, key), &merger->arena,
                    &claim_fields, &ours)) {
        if (str_equal(theirs.event_id, ours.event_id) ||
            (is_hooked(theirs.strength) && is_hooked(ours.strength)))
            return;
        if (theirs.strength <= ours.strength) {
            map_put(superseded, theirs.event_id, superseded);
            return;
        }
        withdraw_event(merger, agent_source, &ours);
    }
    LEDGER_RUN(ledger, "ledger/claims#put", scope, key, INT_ARG(theirs.time_ms),
               BLOB_ARG(db_bytes(row, 0)));
}

/* Gives an event that a transcript implies the name, file and command of its tool call. */
static void complete_event(struct merger *merger, const struct origin *origin, struct event *event)
{
    struct tool tool;
    tool_find(merger, origin, event->tool_use_id, &tool);
    event->tool_name = tool.name;
    event->command = tool.command;
    struct span files, first;
    (void)span_parse(tool.files, &files, NULL);
    struct span_cursor cursor = span_elements(files);
    if (tool.kind != TOOL_SHELL && span_next_element(&cursor, &first)) {
        struct buf path = BUF_INIT;
        span_add_text(&path, first, EVENT_PATH_MAX);
        event->file_path = arena_take(&merger->arena, &path);
    }
}

void event_merge(struct merger *merger, const struct record *record)
{
    const struct origin *origin = &record->origin;
    struct event event = record->event;
    struct str session_id = session_of(merger, origin)->opening.session_id;
    if (origin->time_ms < merger->text_since_ms ||
        (event.subject.len > 0 && !claim_event(merger, record, session_id)))
        return;
    if (origin->rank != RANK_HOOK && event.tool_use_id.len > 0)
        complete_event(merger, origin, &event);
    bool failed = str_is(event.type, "PostToolUseFailure");
    struct maybe success = {failed || str_is(event.type, "PostToolUse"), !failed};
    struct str summary = failed ? str_or(event.tool_result, event.message) : STR_EMPTY;
    ROWS_PUT(
        &merger->rows, TABLE_EVENTS, SQL_ARG_INT("ts", origin->time_ms),
        SQL_ARG_TEXT("agent_source", origin->agent_source), SQL_ARG_TEXT("event_type", event.type),
        SQL_ARG_TEXT("source_record_id", event.id), SQL_ARG_TEXT("session_id", session_id),
        SQL_ARG_TEXT("tool_name", event.tool_name), SQL_ARG_TEXT("tool_input", event.tool_input),
        SQL_ARG_TEXT("tool_result", event.tool_result),
        SQL_ARG_TEXT("tool_use_id", event.tool_use_id), SQL_ARG_TEXT("agent_id", origin->agent_id),
        SQL_ARG_TEXT("agent_type", event.agent_type),
        SQL_ARG_TEXT("notification_type", event.notification_type),
        SQL_ARG_TEXT("message", event.message),
        SQL_ARG_TEXT("cwd", text_cut(origin->cwd, EVENT_PATH_MAX)),
        SQL_ARG_TEXT("transcript_path", text_cut(event.transcript_path, EVENT_PATH_MAX)),
        SQL_ARG_TEXT("conversation_id", event.conversation_id),
        SQL_ARG_TEXT("permission_mode", event.permission_mode),
        SQL_ARG_TEXT("metadata", event.metadata),
        text_or_null("tool_file_path", text_cut(event.file_path, EVENT_PATH_MAX)),
        text_or_null("tool_command_prefix", text_cut(event.command, COMMAND_PREFIX_MAX)),
        maybe_arg("tool_success", SQL_BOOL, success),
        text_or_null("tool_error_summary", text_cut(summary, ERROR_SUMMARY_MAX)),
        text_or_null("injected", event.injected), SQL_ARG_TEXT("host", merger->host),
        SQL_ARG_TEXT("user", merger->user));
}

void limit_merge(struct merger *merger, const struct record *record)
{
    const struct origin *origin = &record->origin;
    const struct limit *limit = &record->limit;
    if (origin->time_ms < merger->text_since_ms)
        return;
    ROWS_PUT(&merger->rows, TABLE_LIMITS, SQL_ARG_INT("ts", origin->time_ms),
             SQL_ARG_TEXT("agent_source", origin->agent_source),
             SQL_ARG_TEXT("limit_name", limit->name),
             SQL_ARG_TEXT("session_id", session_of(merger, origin)->opening.session_id),
             text_or_null("plan", limit->plan), SQL_ARG_REAL("used_percent", limit->used_percent),
             int_or_null("window_minutes", limit->window_minutes),
             int_or_null("resets_at", limit->resets_at_ms), SQL_ARG_TEXT("host", merger->host),
             SQL_ARG_TEXT("user", merger->user));
}
