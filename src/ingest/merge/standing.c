/* Sources of one agent that cannot be joined: the best one seen so far replaces the others. */
#include "parts.h"

#include <stdio.h>
#include <stdlib.h>

static int64_t key_of(struct str agent_source, int64_t standing)
{
    struct hash key = {0};
    hash_add_int(&key, standing);
    hash_add(&key, agent_source);
    return (int64_t)key.low;
}

int64_t standing_key(const struct record *record)
{
    int64_t standing = record->call.standing;
    if (standing == 0 || standing == STANDING_FILE)
        return record->call.match_key;
    return key_of(record->origin.agent_source, standing);
}

static void name_best(char name[NAME_MAX_BYTES], struct str agent_source)
{
    (void)snprintf(name, NAME_MAX_BYTES, "standing of %.*s", STR_ARG(agent_source));
}

int64_t standing_in(struct ledger *ledger, const struct record *record)
{
    for (int64_t standing = STANDING_COUNTER; standing < STANDING_FILE; standing++) {
        if (record->call.match_key == key_of(record->origin.agent_source, standing))
            return standing;
    }
    char name[NAME_MAX_BYTES];
    name_best(name, record->origin.agent_source);
    return ledger_get(ledger, name) == STANDING_FILE ? STANDING_FILE : 0;
}

static void remove_calls(struct merger *merger, int64_t key)
{
    calls_flush(merger);
    struct ledger *ledger = merger->ledger;
    struct ledger_rows rows =
        ledger_load_all(ledger, LEDGER_BIND(ledger, "ledger/calls#matching", INT_ARG(key)),
                        &merger->arena, &call_fields);
    const struct call_entry *entries = rows.items;
    for (size_t i = 0; i < rows.count; i++)
        call_save(merger, &entries[i], NULL, false);
    free(rows.items);
}

bool standing_admits(struct merger *merger, const struct record *record)
{
    int64_t standing = record->call.standing;
    if (standing == 0)
        return true;
    struct str agent_source = record->origin.agent_source;
    char name[NAME_MAX_BYTES];
    name_best(name, agent_source);
    int64_t best = ledger_get(merger->ledger, name);
    /* A failed request shows nothing about how a source counts. */
    if (standing > best && record->call.status >= CALL_OK) {
        ledger_set(merger->ledger, name, INT_ARG(standing));
        for (int64_t lower = STANDING_COUNTER; lower < standing; lower++)
            remove_calls(merger, key_of(agent_source, lower));
    }
    return standing >= best;
}
