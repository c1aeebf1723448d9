/* Sessions whose OTLP gives only running totals. What those have beyond the session's calls
 * becomes one adjustment row for each model. */
#include "parts.h"

#include <stdlib.h>

struct point {
    struct str model;
    int64_t time_ms;
    struct tokens tokens;
};

static const struct field point_table[] = {
    FIELD(struct point, model, KEPT),
    FIELD(struct point, time_ms, KEPT),
    TOKEN_FIELDS(struct point, tokens, GREATEST),
};

static const struct fields point_fields = FIELDS_OF(struct point, point_table);

static struct db_arg key_of(const struct session *session)
{
    return INT_ARG(session_key(session->opening.agent_source, session->opening.session_id));
}

/* OTLP's calls replace its own counters, but not a file's totals. */
static bool are_redundant(const struct session *session)
{
    return session->itemises_calls && session->totalled_ms == 0;
}

void counter_merge(struct merger *merger, const struct record *record)
{
    struct ledger *ledger = merger->ledger;
    struct session *session = session_of(merger, &record->origin);
    if (record->origin.rank == RANK_FILE && record->origin.time_ms > session->totalled_ms) {
        session->totalled_ms = record->origin.time_ms;
        session->has_moved |= session->totals.uncounted_calls > 0;
    }
    if (are_redundant(session))
        return;
    char digits[HASH_TEXT_SIZE];
    struct db_arg id = TEXT_ARG(hash_format(record->counter.point, digits));
    const struct point offered = {record->counter.model, record->origin.time_ms,
                                  record->counter.tokens};
    struct point old;
    bool is_known =
        ledger_load(ledger, LEDGER_BIND(ledger, "ledger/calls#find_point", key_of(session), id),
                    &merger->arena, &point_fields, &old);
    struct point point = old;
    fields_merge(&point_fields, GREATEST, &point, &offered, false);
    if (is_known && fields_equal(&point_fields, &point, &old))
        return;
    LEDGER_RUN(ledger, "ledger/calls#put_point", key_of(session), id,
               ledger_pack(ledger, &point_fields, &offered));
    session->has_counters = true;
}

void counter_absorb(struct merger *merger, int64_t session, struct str id, struct str packed)
{
    struct ledger *ledger = merger->ledger;
    struct point point, ours;
    if (!fields_unpack(packed, &point_fields, &point))
        return;
    ledger_load(ledger,
                LEDGER_BIND(ledger, "ledger/calls#find_point", INT_ARG(session), TEXT_ARG(id)),
                &merger->arena, &point_fields, &ours);
    fields_merge(&point_fields, GREATEST, &point, &ours, false);
    if (ours.time_ms > point.time_ms)
        point.time_ms = ours.time_ms;
    LEDGER_RUN(ledger, "ledger/calls#put_point", INT_ARG(session), TEXT_ARG(id),
               ledger_pack(ledger, &point_fields, &point));
}

struct balance {
    struct str model;
    int64_t time_ms;
    struct tokens excess; /* of the counters over the calls */
    const struct call_entry *adjustment;
};

struct balances {
    struct balance *items;
    size_t count;
    size_t capacity;
    struct tokens excess; /* over all models, in case two sources name one differently */
};

static struct balance *balance_of(struct balances *all, struct str model)
{
    for (size_t i = 0; i < all->count; i++) {
        if (str_equal(prices_model_key(all->items[i].model), prices_model_key(model)))
            return &all->items[i];
    }
    all->items = xgrow(all->items, &all->capacity, all->count + 1, sizeof(*all->items));
    all->items[all->count] = (struct balance){.model = model};
    return &all->items[all->count++];
}

/* Takes as much of `wanted` as `*available` has. */
static int64_t take(int64_t *available, int64_t wanted)
{
    int64_t taken = wanted < *available ? wanted : *available;
    if (taken <= 0)
        return 0;
    *available -= taken;
    return taken;
}

static void save_adjustment(struct merger *merger, const struct session *session,
                            const struct balance *balance, struct tokens *available)
{
    const struct origin *opening = &session->opening;
    struct call_entry entry = {
        .origin = {.agent_source = opening->agent_source,
                   .session_id = opening->session_id,
                   .time_ms = balance->time_ms,
                   .rank = session->totalled_ms ? RANK_FILE : RANK_OTLP},
        .call = {.model = balance->model, .purpose = STR("adjustment"), .status = CALL_ADJUSTMENT},
        .is_in_messages = true,
    };
    entry.call.id =
        arena_printf(&merger->arena, "adjustment:%.*s:%.*s", STR_ARG(opening->session_id),
                     STR_ARG(prices_model_key(balance->model)));
    struct tokens *tokens = &entry.call.tokens;
    tokens->input = take(&available->input, balance->excess.input);
    tokens->output = take(&available->output, balance->excess.output);
    tokens->reasoning = take(&available->reasoning, balance->excess.reasoning);
    tokens->cache_read = take(&available->cache_read, balance->excess.cache_read);
    tokens->cache_write = take(&available->cache_write, balance->excess.cache_write);
    bool is_needed = tokens->input + tokens->output + tokens->reasoning + tokens->cache_read +
                         tokens->cache_write >
                     0;
    if (is_needed || balance->adjustment)
        call_save(merger, balance->adjustment, is_needed ? &entry : NULL, false);
}

static void add_points(struct balances *all, const struct point *points, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct balance *balance = balance_of(all, points[i].model);
        tokens_add(&balance->excess, &points[i].tokens, 1);
        tokens_add(&all->excess, &points[i].tokens, 1);
        if (points[i].time_ms > balance->time_ms)
            balance->time_ms = points[i].time_ms;
    }
}

static void subtract_calls(struct balances *all, const struct call_entry *calls, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct balance *balance = balance_of(all, calls[i].call.model);
        struct tokens tokens = call_tokens(&calls[i]);
        if (calls[i].call.status == CALL_ADJUSTMENT) {
            balance->adjustment = &calls[i];
        } else if (!calls[i].is_hidden) {
            tokens_add(&balance->excess, &tokens, -1);
            tokens_add(&all->excess, &tokens, -1);
        }
    }
}

void counters_adjust(struct merger *merger, struct session *session)
{
    struct ledger *ledger = merger->ledger;
    struct db_arg key = key_of(session);
    if (are_redundant(session)) {
        LEDGER_RUN(ledger, "ledger/calls#delete_points", key);
        session->has_counters = false;
    }
    struct ledger_rows points = ledger_load_all(
        ledger, LEDGER_BIND(ledger, "ledger/calls#points", key), &merger->arena, &point_fields);
    struct ledger_rows calls = ledger_load_all(
        ledger, LEDGER_BIND(ledger, "ledger/calls#of_session", key), &merger->arena, &call_fields);
    struct balances all = {0};
    add_points(&all, points.items, points.count);
    subtract_calls(&all, calls.items, calls.count);
    for (size_t i = 0; i < all.count; i++)
        save_adjustment(merger, session, &all.items[i], &all.excess);
    free(all.items);
    free(calls.items);
    free(points.items);
}
