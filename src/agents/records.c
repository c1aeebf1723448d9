#include "tma1/agents/records.h"

#include "tma1/base/mask.h"
#include "tma1/base/order.h"
#include "tma1/base/text.h"

#include <string.h>

const char *const tool_kind_names[] = {
    [TOOL_OTHER] = "other", [TOOL_READ] = "read",     [TOOL_EDIT] = "edit",
    [TOOL_SHELL] = "shell", [TOOL_SEARCH] = "search", [TOOL_WEB] = "web",
    [TOOL_AGENT] = "agent", [TOOL_MCP] = "mcp",       NULL,
};

const char *const outcome_names[] = {
    [OUTCOME_RUNNING] = "running",         [OUTCOME_OK] = "ok",         [OUTCOME_FAILED] = "failed",
    [OUTCOME_INTERRUPTED] = "interrupted", [OUTCOME_DENIED] = "denied", NULL,
};

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_NONE] = "",
    [VERDICT_ERRORS] = "errors",
    [VERDICT_FAILED] = "failed",
    [VERDICT_UNFINISHED] = "unfinished",
};

void records_release(struct records *records)
{
    arena_release(&records->arena);
    buf_release(&records->scratch);
    *records = (struct records){0};
}

void records_clear(struct records *records)
{
    arena_clear(&records->arena);
    records_cut_after(records, NULL);
    records->draft = (struct draft){0};
}

void records_cut_after(struct records *records, struct record *last)
{
    *(last ? &last->next : &records->first) = NULL;
    records->last = last;
}

struct record *records_add(struct records *records, enum record_kind kind,
                           const struct origin *origin)
{
    struct record *record = arena_alloc(&records->arena, sizeof(*record));
    memset(record, 0, sizeof(*record));
    record->kind = kind;
    record->origin = *origin;
    if (records->last)
        records->last->next = record;
    else
        records->first = record;
    records->last = record;
    return record;
}

static struct str keep_scratch(struct records *records, size_t max_bytes)
{
    struct str kept = arena_copy(&records->arena, text_cut(buf_str(&records->scratch), max_bytes));
    buf_clear(&records->scratch);
    return kept;
}

static struct str mask_and_keep(struct records *records, size_t max_bytes)
{
    if (records->scratch.len > 0)
        mask_text(records->scratch.data, records->scratch.len);
    return keep_scratch(records, max_bytes);
}

struct str records_name(struct records *records, struct span string, size_t max_bytes)
{
    span_add_text(&records->scratch, string, max_bytes);
    return keep_scratch(records, max_bytes);
}

struct str records_hash(struct records *records, struct hash hash)
{
    return hash_format(hash, arena_alloc(&records->arena, HASH_TEXT_SIZE));
}

struct str records_text(struct records *records, struct span string, size_t max_bytes)
{
    span_add_text(&records->scratch, string, max_bytes + MASK_LOOKAHEAD);
    return mask_and_keep(records, max_bytes);
}

struct str records_json(struct records *records, struct span value, size_t max_bytes)
{
    if (!span_given(value))
        return STR_EMPTY;
    size_t masked_bytes = max_bytes + MASK_LOOKAHEAD;
    span_add_compact(&records->scratch, value, masked_bytes);
    mask_json(records->scratch.data, str_head(buf_str(&records->scratch), masked_bytes).len);
    return keep_scratch(records, max_bytes);
}

struct str records_copy(struct records *records, struct str text, size_t max_bytes)
{
    text_add_repaired(&records->scratch, text_cut(text, max_bytes + MASK_LOOKAHEAD));
    return mask_and_keep(records, max_bytes);
}

int origin_compare(const struct origin *a, const struct origin *b)
{
    int order = compare_numbers(b->rank, a->rank);
    if (order == 0)
        order = compare_numbers(a->time_ms, b->time_ms);
    if (order == 0)
        order = compare_numbers(a->agent_id.len > 0, b->agent_id.len > 0);
    if (order == 0)
        order = compare_numbers(a->file_created_ms, b->file_created_ms);
    if (order == 0)
        order = str_compare(a->session_id, b->session_id);
    return order;
}

int64_t detail_rank(const struct origin *origin, bool structured)
{
    return origin->rank * 2 + structured;
}

bool tool_id_is_numbered(struct str id)
{
    int64_t number;
    return str_contains(id, ":") ||
           (str_starts(id, "call_") && str_to_int(str_skip(id, STR("call_").len), &number));
}
