/* The engines disagree on where some strings and comments end, so a text that is one harmless
 * statement to one of them can be two to the other. It is therefore read once by each set of
 * rules, and every reading must pass. */
#include "tma1/store/gate.h"

#include "gate_lexer.h"
#include "tma1/base/text.h"

#include <string.h>

#define READING_STATEMENTS "SELECT, WITH, SHOW, DESCRIBE and EXPLAIN"
#define QUOTED_MAX 64

static const char *const queries[] = {"select", "with", "values", NULL};
static const char *const descriptions[] = {"show", "describe", "desc", NULL};
static const char *const explain_options[] = {
    "analyze", "verbose", "query", "plan", "format", "json", "text", "graphviz", NULL,
};
static const char *const writes[] = {"insert", "update", "delete", NULL};
static const char *const effectful_functions[] = {
    "build_index",     "kill",         "load_extension",
    "fts3_tokenizer",  "readfile",     "writefile",
    "remove_follower", "add_follower", NULL,
};
static const char *const effectful_prefixes[] = {
    "flush_", "compact_", "gc_", "migrate_", "reconcile_", "purge_", NULL,
};

static bool is_keyword_of(struct gate_token token, const char *const words[])
{
    return token.kind == GATE_WORD && str_is_any_nocase(token.text, words);
}

static bool is_keyword(struct gate_token token, const char *word)
{
    return token.kind == GATE_WORD && str_is_nocase(token.text, word);
}

static bool is_mark(struct gate_token token, const char *mark)
{
    return token.kind == GATE_MARK && str_is(token.text, mark);
}

static bool has_side_effects(struct str function)
{
    for (size_t i = 0; effectful_prefixes[i]; i++) {
        const char *prefix = effectful_prefixes[i];
        if (str_is_nocase(str_head(function, strlen(prefix)), prefix))
            return true;
    }
    return str_is_any_nocase(function, effectful_functions);
}

static int check_opening(struct gate_lexer *lexer, struct error *err)
{
    struct gate_token token = gate_next_token(lexer);
    if (token.kind == GATE_END || is_mark(token, ";"))
        return error_set(err, "the statement is empty");
    if (is_keyword_of(token, descriptions))
        return 0;
    if (is_keyword(token, "explain")) {
        do
            token = gate_next_token(lexer);
        while (is_keyword_of(token, explain_options));
    }
    while (is_mark(token, "("))
        token = gate_next_token(lexer);
    if (is_keyword_of(token, queries))
        return 0;
    return error_set(err, "'%.*s' is refused: only " READING_STATEMENTS " of a query are allowed",
                     STR_ARG(text_cut(token.text, QUOTED_MAX)));
}

static int check_token(struct gate_token previous, struct gate_token token, struct error *err)
{
    if (token.kind == GATE_AMBIGUOUS)
        return error_set(err, "'%.*s' is refused: it can be read in more than one way",
                         STR_ARG(text_cut(token.text, QUOTED_MAX)));
    if (is_mark(previous, ";"))
        return error_set(err, "only one statement is allowed");
    bool is_name = is_keyword(previous, "as") || is_mark(previous, ".");
    if (is_keyword(token, "into") || (is_keyword_of(token, writes) && !is_name))
        return error_set(err, "'%.*s' is refused: the statement may only read",
                         STR_ARG(token.text));
    if (is_mark(token, "(") && has_side_effects(previous.text))
        return error_set(err, "the function '%.*s' is refused: it has side effects",
                         STR_ARG(text_cut(previous.text, QUOTED_MAX)));
    return 0;
}

static int check_reading(struct gate_lexer *lexer, struct error *err)
{
    if (check_opening(lexer, err) < 0)
        return -1;
    struct gate_token previous = {GATE_END};
    for (;;) {
        struct gate_token token = gate_next_token(lexer);
        if (token.kind == GATE_END)
            return 0;
        if (check_token(previous, token, err) < 0)
            return -1;
        previous = token;
    }
}

int gate_check(struct str sql, struct error *err)
{
    static const enum gate_rules readings[] = {GATE_SQLITE, GATE_GREPTIME, GATE_GREPTIME_NESTING};
    if (sql.len > 0 && memchr(sql.ptr, '\0', sql.len))
        return error_set(err, "the statement holds a NUL character");
    bool complete = false;
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        struct gate_lexer lexer = {.rest = sql, .rules = readings[i]};
        if (check_reading(&lexer, err) < 0)
            return -1;
        complete = complete || !lexer.unterminated;
    }
    return complete ? 0 : error_set(err, "a quotation or comment is not closed");
}

struct str gate_query_text(struct str sql)
{
    struct gate_lexer lexer = {.rest = sql, .rules = GATE_GREPTIME};
    struct gate_token token = gate_next_token(&lexer);
    if (is_keyword_of(token, descriptions) || is_keyword(token, "explain"))
        return STR_EMPTY;
    while (token.kind != GATE_END && !is_mark(token, ";"))
        token = gate_next_token(&lexer);
    return token.kind == GATE_END ? sql : str_head(sql, (size_t)(token.text.ptr - sql.ptr));
}
