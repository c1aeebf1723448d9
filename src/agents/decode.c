#include "decode.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"

#include <math.h>

/* Small enough that no sum of a lifetime's calls overflows. */
#define COUNT_MAX INT64_C(100000000000)
#define COST_MAX_DOLLARS 1e6
#define YEAR_2200_MS INT64_C(7258118400000)
#define TITLE_MAX 120

static int64_t plausible_count(struct maybe number)
{
    return number.known && number.value >= 0 && number.value <= COUNT_MAX ? number.value : 0;
}

int64_t count_of(struct span number)
{
    return plausible_count(maybe_of(number));
}

int64_t otlp_count(struct otlp_attributes attributes, const char *key)
{
    return plausible_count(otlp_maybe(attributes, key));
}

struct maybe maybe_of(struct span number)
{
    struct maybe result = {0};
    result.known = span_int(number, &result.value);
    return result;
}

struct maybe otlp_maybe(struct otlp_attributes attributes, const char *key)
{
    struct maybe result = {0};
    result.known = otlp_int(attributes, key, &result.value);
    return result;
}

struct maybe cost_of(double dollars)
{
    if (dollars >= 0 && dollars <= COST_MAX_DOLLARS)
        return KNOWN(llround(dollars * 1e9));
    return (struct maybe){0};
}

bool time_of(struct span stamp, int64_t *ms)
{
    int64_t parsed;
    return clock_parse(span_raw(stamp), &parsed) && time_of_number(parsed, ms);
}

bool time_of_number(int64_t number, int64_t *ms)
{
    if (number <= 0 || number >= YEAR_2200_MS)
        return false;
    *ms = number;
    return true;
}

struct maybe own_cost_of(struct span dollars)
{
    double number;
    return span_double(dollars, &number) && number > 0 ? cost_of(number) : (struct maybe){0};
}

void call_allow_match(struct call *call, struct str session_id, int64_t match_class)
{
    /* Sources disagree on how a prompt is split, and on whether output includes reasoning. */
    struct hash key = {0};
    hash_add(&key, session_id);
    hash_add_int(&key, call->status >= CALL_OK);
    hash_add_int(&key, call->tokens.input + call->tokens.cache_read + call->tokens.cache_write);
    call->match_key = (int64_t)key.low;
    call->match_class = match_class;
}

void tokens_exclude_cache(struct tokens *tokens)
{
    int64_t cached = tokens->cache_read + tokens->cache_write;
    /* A smaller count cannot have included them. */
    if (tokens->input >= cached)
        tokens->input -= cached;
}

struct maybe leading_number(struct str text)
{
    size_t len = str_starts(text, "-");
    len += str_leading(str_skip(text, len), DIGITS);
    struct maybe result = {0};
    result.known = str_to_int(str_head(text, len), &result.value);
    return result;
}

struct str row_name(struct row_cursor *row, const char *column, size_t max_bytes,
                    struct records *out)
{
    text_add_repaired(&out->scratch, text_cut(row_bytes(row, column), max_bytes));
    struct str name = arena_copy(&out->arena, text_cut(buf_str(&out->scratch), max_bytes));
    buf_clear(&out->scratch);
    return name;
}

void remember_name(char *kept, size_t size, struct span string, struct records *out)
{
    if (span_raw(string).len > 0)
        str_copy(kept, size, records_name(out, string, size - 1));
}

struct str otlp_name(struct records *out, struct otlp_attributes attributes, const char *key)
{
    return arena_copy(&out->arena, text_cut(otlp_text(attributes, key), ID_MAX));
}

struct origin otlp_origin(const struct agent *agent, const struct otlp_item *item,
                          struct str session_id)
{
    int64_t time_ms = item->time_ns / NS_PER_MS;
    return (struct origin){
        .agent_source = str_of(agent->name),
        .session_id = session_id,
        .time_ms = time_ms > 0 ? time_ms : clock_now_ms(),
        .rank = RANK_OTLP,
    };
}

void add_content_text(struct buf *text, struct span content, size_t max_bytes)
{
    size_t start = text->len;
    span_add_text(text, content, max_bytes);
    struct span block;
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &block);) {
        struct span part = span_type(block) == SPAN_STRING ? block : span_get(block, "text");
        if (span_type(part) != SPAN_STRING || text->len - start >= max_bytes)
            continue;
        if (text->len > start)
            buf_add_char(text, '\n');
        span_add_text(text, part, max_bytes - (text->len - start));
    }
}

struct str content_text(struct records *out, struct span content, size_t max_bytes)
{
    struct buf text = BUF_INIT;
    add_content_text(&text, content, 2 * max_bytes);
    struct str kept = records_copy(out, buf_str(&text), max_bytes);
    buf_release(&text);
    return kept;
}

struct str title_of(struct records *out, struct str prompt)
{
    struct str opening = text_cut(str_trim(prompt), TITLE_MAX);
    char *title = arena_alloc(&out->arena, opening.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < opening.len; i++) {
        if ((unsigned char)opening.ptr[i] > ' ')
            title[len++] = opening.ptr[i];
        else if (len > 0 && title[len - 1] != ' ')
            title[len++] = ' ';
    }
    return str_trim((struct str){title, len});
}

struct event *add_implied_event(struct records *out, const struct origin *origin, const char *type,
                                struct str subject)
{
    struct event *event = &records_add(out, RECORD_EVENT, origin)->event;
    struct hash id = {0};
    hash_add(&id, origin->session_id);
    hash_add(&id, subject);
    event->id = records_hash(out, id);
    event->type = str_of(type);
    event->subject = subject;
    return event;
}

struct row_cursor *feed_find(const struct feed_row *at, const char *name, struct str key)
{
    struct row_cursor *row = DATABASE_QUERY(at->database, name, key);
    return row_next(row) ? row : NULL;
}
