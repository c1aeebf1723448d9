/* GreptimeDB's index holds runs of letters, digits and underscores, while a hit may start or end
 * inside such a run: "foo" in "foo_bar", or in Chinese text. So the index is trusted only for a
 * word that the term itself closes on both sides, like "store" in "src/store/gate.c". */
#include "match.h"

#include "tma1/base/json.h"
#include "tma1/base/text.h"
#include "tma1/base/words.h"
#include "tma1/store/sql.h"

#include <string.h>

#define SNIPPET_MARGIN_CHARS 120
#define INDEXED_WORDS_MAX 4
#define ELLIPSIS "…"

static struct str condition(struct arena *arena, const char *name, const char *column,
                            struct str term)
{
    struct buf sql = BUF_INIT;
    struct str quoted = sql_text(arena_printf(arena, "reports/search#%s", column).ptr);
    SQL_RENDER(&sql, name, SQL_ARG_FRAGMENT("column", quoted), SQL_ARG_TEXT("term", term));
    return arena_take(arena, &sql);
}

static struct str both(struct arena *arena, struct str first, struct str second)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "reports/search#both", SQL_ARG_FRAGMENT("first", first),
               SQL_ARG_FRAGMENT("second", second));
    return arena_take(arena, &sql);
}

static bool wants_same_case(const struct match *match)
{
    struct buf lower = BUF_INIT;
    words_add_lower(&lower, match->term);
    bool has_capital = !str_equal(buf_str(&lower), match->term);
    buf_release(&lower);
    return has_capital && match->mode == MATCH_TERM;
}

static bool wants_whole_words(const struct match *match)
{
    return match->mode == MATCH_TERM && !words_hold_unspaced(match->term);
}

static struct str with_case(struct arena *arena, const struct match *match, const char *column,
                            struct str any_case)
{
    if (!wants_same_case(match))
        return any_case;
    return both(arena, condition(arena, "reports/search#same_case", column, match->term), any_case);
}

/* As the term is written inside a JSON string, after `lead`. */
static struct match escaped(struct arena *arena, const struct match *match, const char *lead)
{
    struct buf quoted = BUF_INIT;
    json_add_string(&quoted, match->term);
    struct match written = *match;
    written.term = arena_printf(arena, "%s%.*s", lead, (int)quoted.len - 2, quoted.data + 1);
    buf_release(&quoted);
    return written;
}

struct str match_in_column(struct arena *arena, const struct match *match, const char *column)
{
    const char *name =
        wants_whole_words(match) ? "reports/search#words" : "reports/search#substring";
    return with_case(arena, match, column, condition(arena, name, column, match->term));
}

struct str match_in_files(struct arena *arena, const struct match *match)
{
    const struct match written = escaped(arena, match, "");
    return match_in_column(arena, &written, "files");
}

static bool ends_indexed_word(char c)
{
    return (unsigned char)c < 0x80 && c != '_' && letter_kind((uint32_t)c) == LETTER_NONE;
}

static bool is_ascii(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if ((unsigned char)text.ptr[i] >= 0x80)
            return false;
    }
    return true;
}

static struct str with_inner_words(struct arena *arena, struct str term, struct str sql)
{
    size_t start = 0, taken = 0;
    for (size_t end = 0; end < term.len && taken < INDEXED_WORDS_MAX; end++) {
        if (!ends_indexed_word(term.ptr[end]))
            continue;
        struct str word = str_skip(str_head(term, end), start);
        /* In JSON, a control character's escape runs into the next word. */
        if (start > 0 && term.ptr[start - 1] >= ' ' && word.len > 0 && is_ascii(word)) {
            sql = both(arena, condition(arena, "reports/search#words", "content", word), sql);
            taken++;
        }
        start = end + 1;
    }
    return sql;
}

static struct str in_text(struct arena *arena, const struct match *match)
{
    if (match->mode != MATCH_TERM)
        return match_in_column(arena, match, "content");
    const char *name = match->on_greptime ? "search/greptime" : "search/builtin";
    return with_case(arena, match, "content", condition(arena, name, "content", match->term));
}

/* A tool's input is JSON, in which a word that starts a line or follows a tab is no whole word. */
static struct str or_in_input(struct arena *arena, const struct match *match, struct str sql)
{
    static const char *const leads[] = {"", "\\n", "\\t"};
    for (size_t i = 0; i < (wants_whole_words(match) ? COUNT_OF(leads) : 1); i++) {
        const struct match written = escaped(arena, match, leads[i]);
        if (str_equal(written.term, match->term))
            continue;
        struct str in_input = match->on_greptime
                                  ? match_in_column(arena, &written, "unindexed_content")
                                  : in_text(arena, &written);
        struct buf either = BUF_INIT;
        SQL_RENDER(&either, "reports/search#or_in_input", SQL_ARG_FRAGMENT("first", sql),
                   SQL_ARG_FRAGMENT("second", in_input));
        sql = arena_take(arena, &either);
    }
    return sql;
}

static struct str as_filter(struct arena *arena, struct str sql)
{
    struct buf filter = BUF_INIT;
    SQL_RENDER(&filter, "reports/search#as_filter", SQL_ARG_FRAGMENT("condition", sql));
    return arena_take(arena, &filter);
}

struct str match_in_content(struct arena *arena, const struct match *match, bool among_few)
{
    struct str sql = or_in_input(arena, match, in_text(arena, match));
    sql = both(arena, sql, sql_text("reports/search#no_search"));
    if (match->on_greptime)
        return with_inner_words(arena, match->term, sql);
    return among_few ? as_filter(arena, sql) : sql;
}

static bool is_indexed(const struct match *match)
{
    return !match->on_greptime && !match->lacks_call_index && match->mode == MATCH_TERM;
}

struct str match_in_call(struct arena *arena, const struct match *match, bool among_few)
{
    struct buf either = BUF_INIT, candidates = BUF_INIT;
    SQL_RENDER(&either, "reports/search#either",
               SQL_ARG_FRAGMENT("first", match_in_column(arena, match, "command")),
               SQL_ARG_FRAGMENT("second", match_in_files(arena, match)));
    struct str sql = arena_take(arena, &either);
    if (!is_indexed(match))
        return sql;
    SQL_RENDER(&candidates, "search/builtin_calls#candidates", SQL_ARG_TEXT("term", match->term),
               SQL_ARG_TEXT("written", escaped(arena, match, "").term));
    sql = both(arena, arena_take(arena, &candidates), sql);
    return among_few ? as_filter(arena, sql) : sql;
}

void match_add_count_query(struct buf *sql, struct arena *arena, const struct match *match,
                           int64_t limit)
{
    if (is_indexed(match))
        SQL_RENDER(sql, "search/builtin_calls#count", SQL_ARG_TEXT("term", match->term),
                   SQL_ARG_TEXT("written", escaped(arena, match, "").term),
                   SQL_ARG_INT("limit", limit));
}

/* Sets how many characters precede the first hit; 0 when there is none. */
static bool find_hit(const struct match *match, struct str text, size_t *before)
{
    struct buf lower_text = BUF_INIT, lower_term = BUF_INIT;
    struct str term = match->term;
    if (!wants_same_case(match)) {
        words_add_lower(&lower_text, text);
        words_add_lower(&lower_term, term);
        text = buf_str(&lower_text);
        term = buf_str(&lower_term);
    }
    size_t at;
    bool is_found = true;
    if (!wants_whole_words(match) || !words_find_term(text, term, &at)) {
        const char *found = text.len > 0 ? memmem(text.ptr, text.len, term.ptr, term.len) : NULL;
        is_found = found != NULL;
        at = found ? (size_t)(found - text.ptr) : 0;
    }
    *before = text_count(str_head(text, at));
    buf_release(&lower_term);
    buf_release(&lower_text);
    return is_found;
}

void match_add_snippet(struct buf *out, const struct match *match, struct str text)
{
    struct arena arena = {0};
    const struct match written = escaped(&arena, match, "");
    size_t before;
    if (!find_hit(match, text, &before))
        find_hit(&written, text, &before);
    arena_release(&arena);
    if (before > SNIPPET_MARGIN_CHARS) {
        text = str_skip(text, text_head(text, before - SNIPPET_MARGIN_CHARS).len);
        before = SNIPPET_MARGIN_CHARS;
        buf_add_cstr(out, ELLIPSIS);
    }
    struct str shown = text_head(text, before + text_count(match->term) + SNIPPET_MARGIN_CHARS);
    buf_add_str(out, shown);
    if (shown.len < text.len)
        buf_add_cstr(out, ELLIPSIS);
}
