/* What made the prompts grow, by tool and by MCP server. */
#include "tally.h"

#include "tma1/reports/session_row.h"

#include <stdlib.h>

static const char *const source_names[] = {
    [GROWTH_START] = "start", [GROWTH_REPLIES] = "replies", [GROWTH_TOOL] = "tool",
    [GROWTH_MCP] = "mcp",     [GROWTH_OTHER] = "other",
};

/* A name that is spelled in none of these ways stands for its server. */
static struct str server_of(struct str name)
{
    static const struct {
        const char *prefix;
        const char *separator;
    } spellings[] = {{"mcp__", "__"}, {"mcp:", ":"}, {"mcp_", "_"}, {"", "__"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct str rest = str_skip(name, str_of(spellings[i].prefix).len), tool;
        if (!str_starts(name, spellings[i].prefix) ||
            !str_after(rest, spellings[i].separator, &tool))
            continue;
        size_t len = rest.len - tool.len - str_of(spellings[i].separator).len;
        return len > 0 ? str_head(rest, len) : name;
    }
    return name;
}

static void add(struct tally *tally, struct buf *key, enum growth_source source, struct str name,
                const struct audit_call *call, int64_t tokens)
{
    if (tokens == 0 || (!call->is_selected && call->later_rate == 0))
        return;
    buf_clear(key);
    buf_add_cstr(key, source_names[source]);
    buf_add_str(key, name);
    struct growth *growth = map_get(&tally->growths, buf_str(key));
    if (!growth) {
        growth = arena_alloc(&tally->arena, sizeof(*growth));
        *growth = (struct growth){.source = source, .name = arena_copy(&tally->arena, name)};
        map_put(&tally->growths, buf_str(key), growth);
    }
    tally_sum(&growth->cost, audit_carried_cost(call, tokens));
    if (call->is_selected) {
        growth->times++;
        growth->tokens += tokens;
        growth->lacks_prices |= !call->has_rates;
    }
}

void tally_add_growth(struct tally *tally, const struct audit *audit)
{
    struct buf key = BUF_INIT;
    for (size_t i = 0; i < audit->call_count; i++) {
        const struct audit_call *call = &audit->calls[i];
        add(tally, &key, GROWTH_REPLIES, STR_EMPTY, call, call->reply_tokens);
        add(tally, &key, call->continues ? GROWTH_OTHER : GROWTH_START, STR_EMPTY, call,
            call->other_tokens);
    }
    for (size_t i = 0; i < audit->tool_count; i++) {
        const struct audit_tool *tool = &audit->tools[i];
        bool is_mcp = str_is(tool->kind, "mcp");
        add(tally, &key, is_mcp ? GROWTH_MCP : GROWTH_TOOL,
            is_mcp ? server_of(tool->name) : tool->name, tool->next, tool->tokens);
    }
    buf_release(&key);
}

static int compare_growths(const void *left, const void *right)
{
    const struct growth *a = left, *b = right;
    if (a->tokens != b->tokens)
        return a->tokens > b->tokens ? -1 : 1;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return str_compare(a->name, b->name);
}

static void write_row(struct writer *out, const struct growth *growth)
{
    write_open(out, NULL, '{');
    write_text(out, "source", str_of(source_names[growth->source]));
    write_text_if_any(out, "name", growth->name);
    write_int(out, "times", growth->times);
    write_int(out, "tokens", growth->tokens);
    if (growth->cost == 0 && growth->lacks_prices)
        write_null(out, "cost_usd");
    else
        write_dollars(out, "cost_usd", growth->cost);
    write_bool(out, "lacks_prices", growth->lacks_prices);
    write_close(out, '}');
}

void tally_write_growth(struct writer *out, const struct tally *tally)
{
    struct growth *rows = xcalloc(tally->growths.count + 1, sizeof(*rows));
    size_t count = 0, at = 0;
    for (const struct growth *each; (each = map_next(&tally->growths, &at, NULL));)
        rows[count++] = *each;
    qsort(rows, count, sizeof(*rows), compare_growths);
    write_open(out, "growth", '{');
    write_bool(out, "is_estimate", true);
    write_open(out, "rows", '[');
    for (size_t i = 0; i < count; i++)
        write_row(out, &rows[i]);
    write_close(out, ']');
    write_close(out, '}');
    free(rows);
}
