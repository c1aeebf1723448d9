/* Running totals of calls, by session and by quarter hour. */
#include "parts.h"

#include "tma1/base/clock.h"

#define BUCKET_MS (15 * MS_PER_MINUTE)

struct bucket {
    int64_t members; /* calls and adjustments */
    struct totals totals;
};

static const struct field bucket_table[] = {
    FIELD(struct bucket, members, KEPT),
    TOTALS_FIELDS(struct bucket, totals),
};

static const struct fields bucket_fields = FIELDS_OF(struct bucket, bucket_table);

struct cached_bucket {
    struct bucket bucket;
    struct bucket as_loaded;
    bool resend;
    int64_t start_ms;
    struct str agent_source, session_id, model, project_root, branch;
};

void tokens_add(struct tokens *sum, const struct tokens *part, int sign)
{
    sum->input += sign * part->input;
    sum->output += sign * part->output;
    sum->reasoning += sign * part->reasoning;
    sum->cache_read += sign * part->cache_read;
    sum->cache_write += sign * part->cache_write;
}

static void totals_add(struct totals *totals, const struct call_entry *entry, int sign)
{
    struct tokens tokens = call_tokens(entry);
    tokens_add(&totals->tokens, &tokens, sign);
    if (entry->call.status != CALL_ADJUSTMENT)
        totals->calls += sign;
    if (entry->is_uncounted)
        totals->uncounted_calls += sign;
    if (entry->cost.known)
        totals->cost += sign * entry->cost.value;
    else
        totals->unpriced_calls += sign;
}

static struct cached_bucket *bucket_of(struct merger *merger, const struct call_entry *entry)
{
    const struct placement *place = &entry->place;
    int64_t start_ms = entry->origin.time_ms / BUCKET_MS * BUCKET_MS;
    const struct str parts[] = {
        entry->origin.agent_source,
        place->session_id,
        entry->call.model,
        place->project_root,
        place->branch,
        merger->host,
        merger->user,
    };
    struct hash hash = {0};
    hash_add_int(&hash, start_ms);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash_add(&hash, parts[i]);
    char digits[HASH_TEXT_SIZE];
    struct str row_id = hash_format(hash, digits);
    struct cached_bucket *cached = map_get(&merger->usage, row_id);
    if (cached)
        return cached;

    struct arena *arena = &merger->arena;
    cached = arena_alloc(arena, sizeof(*cached));
    *cached = (struct cached_bucket){
        .start_ms = start_ms,
        .agent_source = arena_copy(arena, entry->origin.agent_source),
        .session_id = arena_copy(arena, place->session_id),
        .model = arena_copy(arena, entry->call.model),
        .project_root = arena_copy(arena, place->project_root),
        .branch = arena_copy(arena, place->branch),
    };
    sqlite3_stmt *query =
        LEDGER_BIND(merger->ledger, "ledger/sessions#find_usage", TEXT_ARG(row_id));
    ledger_load(merger->ledger, query, arena, &bucket_fields, &cached->bucket);
    cached->as_loaded = cached->bucket;
    map_put(&merger->usage, row_id, cached);
    return cached;
}

void usage_account(struct merger *merger, const struct call_entry *entry, int sign, bool resend)
{
    struct session *session =
        session_get(merger, entry->origin.agent_source, entry->place.session_id);
    if (entry->call.status < CALL_OK) {
        session->failed_calls += sign;
        return;
    }
    totals_add(&session->totals, entry, sign);
    struct cached_bucket *cached = bucket_of(merger, entry);
    totals_add(&cached->bucket.totals, entry, sign);
    cached->bucket.members += sign;
    cached->resend |= resend;
}

static void save(struct merger *merger, struct str row_id, const struct cached_bucket *cached)
{
    struct ledger *ledger = merger->ledger;
    const struct totals *totals = &cached->bucket.totals;
    const struct sql_arg args[] = {
        SQL_ARG_INT("ts", cached->start_ms),
        SQL_ARG_TEXT("agent_source", cached->agent_source),
        SQL_ARG_TEXT("row_id", row_id),
        SQL_ARG_TEXT("session_id", cached->session_id),
        SQL_ARG_TEXT("model", cached->model),
        SQL_ARG_TEXT("project_root", cached->project_root),
        SQL_ARG_TEXT("branch", cached->branch),
        SQL_ARG_TEXT("host", merger->host),
        SQL_ARG_TEXT("user", merger->user),
        SQL_ARG_INT("calls", totals->calls),
        SQL_ARG_INT("input_tokens", totals->tokens.input),
        SQL_ARG_INT("output_tokens", totals->tokens.output),
        SQL_ARG_INT("reasoning_tokens", totals->tokens.reasoning),
        SQL_ARG_INT("cache_read_tokens", totals->tokens.cache_read),
        SQL_ARG_INT("cache_write_tokens", totals->tokens.cache_write),
        SQL_ARG_INT("cost_nanos", totals->cost),
        SQL_ARG_INT("unpriced_calls", totals->unpriced_calls),
        SQL_ARG_INT("uncounted_calls", totals->uncounted_calls),
    };
    if (cached->bucket.members == 0) {
        rows_delete(&merger->rows, TABLE_USAGE, args, COUNT_OF(args));
        LEDGER_RUN(ledger, "ledger/sessions#delete_usage", TEXT_ARG(row_id));
    } else {
        rows_put(&merger->rows, TABLE_USAGE, args, COUNT_OF(args));
        LEDGER_RUN(ledger, "ledger/sessions#put_usage", TEXT_ARG(row_id),
                   ledger_pack(ledger, &bucket_fields, &cached->bucket));
    }
}

void usage_flush(struct merger *merger)
{
    const struct cached_bucket *cached;
    struct str row_id;
    for (size_t cursor = 0; (cached = map_next(&merger->usage, &cursor, &row_id));) {
        if (cached->resend || !fields_equal(&bucket_fields, &cached->bucket, &cached->as_loaded))
            save(merger, row_id, cached);
    }
    map_release(&merger->usage, NULL);
}
