/* The identity of model calls: joined by id or by request id. */
#include "parts.h"

#include <stdlib.h>

static const struct field call_table[] = {
    ORIGIN_FIELDS(struct call_entry, origin),
    FIELD(struct call_entry, call.id, KEPT),
    FIELD(struct call_entry, call.request_id, BY_ORIGIN),
    FIELD(struct call_entry, call.model, BY_ORIGIN),
    FIELD(struct call_entry, call.purpose, BY_ORIGIN),
    FIELD(struct call_entry, call.speed, GREATEST),
    FIELD(struct call_entry, call.error, BY_ORIGIN),
    FIELD(struct call_entry, call.status, GREATEST),
    FIELD(struct call_entry, call.http_status, GREATEST),
    TOKEN_FIELDS(struct call_entry, call.tokens, GREATEST),
    FIELD(struct call_entry, call.cache_write_long, GREATEST),
    FIELD(struct call_entry, call.web_searches, GREATEST),
    FIELD(struct call_entry, call.us_only, GREATEST),
    FIELD(struct call_entry, call.context_tokens, GREATEST),
    FIELD(struct call_entry, call.context_window, GREATEST),
    FIELD(struct call_entry, call.duration_ms, GREATEST),
    FIELD(struct call_entry, call.ttft_ms, GREATEST),
    FIELD(struct call_entry, call.reported_cost, GREATEST),
    FIELD(struct call_entry, call.match_key, BY_ORIGIN),
    FIELD(struct call_entry, call.match_class, GREATEST),
    FIELD(struct call_entry, matched_output, KEPT),
    FIELD(struct call_entry, matched_cost, KEPT),
    FIELD(struct call_entry, matched_duration_ms, KEPT),
    FIELD(struct call_entry, matched_ttft_ms, KEPT),
    FIELD(struct call_entry, is_hidden, KEPT),
    FIELD(struct call_entry, is_in_messages, GREATEST),
    PLACEMENT_FIELDS(struct call_entry, place),
    FIELD(struct call_entry, cost, KEPT),
    FIELD(struct call_entry, call.lacks_counts, KEPT),
    FIELD(struct call_entry, is_uncounted, KEPT),
};

const struct fields call_fields = FIELDS_OF(struct call_entry, call_table);

struct tokens call_tokens(const struct call_entry *entry)
{
    struct tokens tokens = entry->call.tokens;
    if (entry->matched_output > tokens.output)
        tokens.output = entry->matched_output;
    return tokens;
}

bool call_knows_prompt(const struct call_entry *entry)
{
    const struct tokens *tokens = &entry->call.tokens;
    return !entry->call.lacks_counts ||
           tokens->input + tokens->cache_read + tokens->cache_write > 0;
}

bool call_knows_output(const struct call_entry *entry)
{
    return !entry->call.lacks_counts || call_tokens(entry).output > 0;
}

static bool is_uncounted(struct merger *merger, const struct call_entry *entry)
{
    return !(call_knows_prompt(entry) && call_knows_output(entry)) &&
           entry->origin.time_ms > session_of(merger, &entry->origin)->totalled_ms;
}

static struct maybe cost_of(const struct merger *merger, const struct call_entry *entry)
{
    const struct call *call = &entry->call;
    if (call->reported_cost.known)
        return call->reported_cost;
    if (entry->matched_cost.known)
        return entry->matched_cost;
    if (call->status < CALL_OK)
        return KNOWN(0);
    if (entry->is_uncounted)
        return (struct maybe){0};
    struct tokens tokens = call_tokens(entry);
    const struct billable billable = {
        .model = call->model,
        .input = tokens.input,
        .output = tokens.output,
        .cache_read = tokens.cache_read,
        .cache_write = tokens.cache_write,
        .cache_write_long = call->cache_write_long < tokens.cache_write ? call->cache_write_long
                                                                        : tokens.cache_write,
        .web_searches = call->web_searches,
        .speed = call->speed,
        .us_only = call->us_only,
        .is_sum = call->status == CALL_ADJUSTMENT,
        .time_ms = entry->origin.time_ms,
    };
    int64_t nanos;
    return prices_cost(merger->prices, &billable, &nanos) ? KNOWN(nanos) : (struct maybe){0};
}

static uint64_t class_hash(int64_t match_key, int64_t match_class)
{
    const int64_t both[] = {match_key, match_class};
    return hash_bytes((struct str){(const char *)both, sizeof(both)});
}

static void write_entry(struct merger *merger, const struct call_entry *old,
                        const struct call_entry *entry)
{
    struct ledger *ledger = merger->ledger;
    const struct call_entry *either = entry ? entry : old;
    struct db_arg id = TEXT_ARG(either->call.id);
    struct db_arg agent = TEXT_ARG(either->origin.agent_source);
    if (!entry) {
        LEDGER_RUN(ledger, "ledger/calls#delete", id, agent);
        return;
    }
    const struct call *call = &entry->call;
    sieve_add(&merger->calls, hash_bytes(call->id));
    sieve_add(&merger->calls, class_hash(call->match_key, call->match_class));
    struct db_arg body = ledger_pack(ledger, &call_fields, entry);
    struct db_arg session =
        INT_ARG(session_get(merger, entry->origin.agent_source, entry->place.session_id)->key);
    if (!old) {
        LEDGER_RUN(ledger, "ledger/calls#insert", id, agent, body, session,
                   INT_ARG(call->match_key), INT_ARG(call->match_class));
        return;
    }
    LEDGER_RUN(ledger, "ledger/calls#update", id, agent, body);
    if (!str_equal(old->place.session_id, entry->place.session_id) ||
        old->call.match_key != call->match_key || old->call.match_class != call->match_class)
        LEDGER_RUN(ledger, "ledger/calls#rekey", id, agent, session, INT_ARG(call->match_key),
                   INT_ARG(call->match_class));
}

static bool differs_only_in_messages(const struct call_entry *old, const struct call_entry *entry)
{
    struct call_entry before = *old;
    before.is_in_messages = entry->is_in_messages;
    return fields_equal(&call_fields, &before, entry);
}

void call_save(struct merger *merger, const struct call_entry *old, struct call_entry *entry,
               bool resend)
{
    if (entry) {
        entry->place = session_place(merger, &entry->origin);
        entry->is_uncounted = is_uncounted(merger, entry);
        entry->cost = cost_of(merger, entry);
    }
    bool is_shown = entry && !entry->is_hidden;
    bool is_same_call = old && entry && differs_only_in_messages(old, entry);
    bool is_same = is_same_call && old->is_in_messages == entry->is_in_messages;
    if (!is_same)
        write_entry(merger, old, entry);
    if (!is_same_call || resend) {
        if (old && !old->is_hidden) {
            usage_account(merger, old, -1, false);
            call_withdraw(merger, old, is_shown ? entry : NULL);
        }
        if (is_shown) {
            usage_account(merger, entry, 1, resend);
            call_publish(merger, entry);
            if (entry->origin.time_ms >= merger->news_since_ms)
                news_add_call(&merger->news, entry);
        }
    }
    if (is_shown && (!is_same || resend))
        call_publish_message(merger, entry);
}

int64_t calls_refresh(struct merger *merger, sqlite3_stmt *query, bool resend)
{
    struct ledger_rows rows = ledger_load_all(merger->ledger, query, &merger->arena, &call_fields);
    const struct call_entry *entries = rows.items;
    for (size_t i = 0; i < rows.count; i++) {
        struct call_entry entry = entries[i];
        call_save(merger, &entries[i], &entry, resend);
    }
    free(rows.items);
    return rows.last_rowid;
}

static bool find(struct merger *merger, struct str agent_source, struct str id,
                 struct call_entry *entry)
{
    if (!sieve_may_hold(&merger->calls, hash_bytes(id)))
        return false;
    struct ledger *ledger = merger->ledger;
    sqlite3_stmt *query =
        LEDGER_BIND(ledger, "ledger/calls#find", TEXT_ARG(id), TEXT_ARG(agent_source));
    return ledger_load(ledger, query, &merger->arena, &call_fields, entry);
}

static void combine(struct call_entry *entry, const struct call_entry *other)
{
    bool is_better = origin_compare(&other->origin, &entry->origin) < 0;
    fields_merge(&call_fields, BY_ORIGIN, entry, other, is_better);
    fields_merge(&call_fields, GREATEST, entry, other, false);
    entry->call.lacks_counts = entry->call.lacks_counts && other->call.lacks_counts;
}

/* Gives `entry` its id. A call known only by its request id is filed under that, until a source
 * that has both ids takes it over. */
static void identify(struct merger *merger, struct call_entry *entry)
{
    struct ledger *ledger = merger->ledger;
    struct call *call = &entry->call;
    struct db_arg request = TEXT_ARG(call->request_id);
    struct db_arg agent = TEXT_ARG(entry->origin.agent_source);
    if (call->id.len == 0) {
        sqlite3_stmt *query = LEDGER_BIND(ledger, "ledger/calls#find_request", request, agent);
        if (!db_load_bytes(&ledger->db, query, &merger->arena, &call->id))
            call->id = call->request_id;
        return;
    }
    struct call_entry earlier;
    if (call->request_id.len > 0 && !str_equal(call->id, call->request_id) &&
        LEDGER_RUN(ledger, "ledger/calls#add_request", request, agent, TEXT_ARG(call->id)) &&
        find(merger, entry->origin.agent_source, call->request_id, &earlier)) {
        call_save(merger, &earlier, NULL, false);
        matching_note(merger, earlier.call.match_key);
        combine(entry, &earlier);
    }
}

static bool has_other_class(struct merger *merger, const struct call *call)
{
    for (int64_t other = 0; other <= MATCH_IDENTIFIED; other++) {
        if (other != call->match_class &&
            sieve_may_hold(&merger->calls, class_hash(call->match_key, other)))
            return LEDGER_RUN(merger->ledger, "ledger/calls#other_class", INT_ARG(call->match_key),
                              INT_ARG(call->match_class));
    }
    return false;
}

static void merge_offer(struct merger *merger, struct call_entry offered)
{
    identify(merger, &offered);
    struct call_entry old;
    bool is_known = find(merger, offered.origin.agent_source, offered.call.id, &old);
    struct call_entry entry = is_known ? old : offered;
    if (is_known)
        combine(&entry, &offered);
    call_save(merger, is_known ? &old : NULL, &entry, false);
    if (is_known && differs_only_in_messages(&old, &entry))
        return;

    const struct call *call = &entry.call;
    bool was_rekeyed = is_known && old.call.match_key != call->match_key;
    if (was_rekeyed)
        matching_note(merger, old.call.match_key);
    bool was_reclassed = is_known && old.call.match_class != call->match_class;
    if (call->match_key != 0 && (was_rekeyed || was_reclassed || has_other_class(merger, call)))
        matching_note(merger, call->match_key);
}

void calls_flush(struct merger *merger)
{
    const struct call_entry *held = merger->held_call;
    merger->held_call = NULL;
    if (held)
        merge_offer(merger, *held);
    arena_clear(&merger->held_call_arena);
}

static bool has_same_ids(const struct call_entry *a, const struct call_entry *b)
{
    return str_equal(a->call.id, b->call.id) && str_equal(a->call.request_id, b->call.request_id) &&
           str_equal(a->origin.agent_source, b->origin.agent_source);
}

void call_merge(struct merger *merger, const struct record *record, bool numbers_only)
{
    if (record->call.id.len == 0 && record->call.request_id.len == 0)
        return;
    struct call_entry offered = {
        .origin = record->origin,
        .call = record->call,
        .is_in_messages = !numbers_only,
    };
    offered.call.match_key = standing_key(record);
    if (merger->held_call && !has_same_ids(merger->held_call, &offered))
        calls_flush(merger);
    fields_keep(&merger->held_call_arena, &call_fields, &offered);
    if (merger->held_call) {
        combine(merger->held_call, &offered);
        return;
    }
    merger->held_call = arena_alloc(&merger->held_call_arena, sizeof(offered));
    *merger->held_call = offered;
}
