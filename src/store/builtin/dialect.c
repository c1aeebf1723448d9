#include "dialect.h"

#include <ctype.h>

#define TIME_RULE "a time can only follow a timestamp column, as in ts > now() - INTERVAL '1 day'"

static const struct {
    const char *phrase;
    const char *replacement;
} rewrites[] = {
    {"ILIKE", "regexp"},
    {"AS STRING )", "as text)"},
};

static const struct {
    const char *phrase;
    const char *reason;
} refusals[] = {
    {"INTO", "a query cannot write INTO a table"},
    {"RETURNING", "RETURNING is not supported"},
    {"REGEXP", "REGEXP is not supported: use regexp_like(text, pattern)"},
    {"NOW (", TIME_RULE},
    {"CURRENT_TIMESTAMP", TIME_RULE},
    {": :", "'::' is not supported: use CAST(value AS type)"},
    {"?", "parameters are not supported"},
    {":", "parameters are not supported"},
    {"$", "parameters are not supported"},
    {"@", "parameters are not supported"},
    {"[", "lists are not supported"},
};

static void add_word(struct buf *out, struct str word)
{
    for (size_t i = 0; i < word.len; i++)
        buf_add_char(out, (char)tolower((unsigned char)word.ptr[i]));
}

static bool at_alias(const struct lexer *lexer)
{
    if (lexer->kind != TOKEN_WORD)
        return lexer->kind == TOKEN_NAME;
    return lexer_at(lexer, "AS") || !sqlite3_keyword_check(lexer->token.ptr, (int)lexer->token.len);
}

/* The name after `information_schema.` becomes that of a view. */
static int add_information_view(struct lexer *lexer, struct arena *arena, struct buf *out,
                                struct error *err)
{
    struct str name;
    if (lexer_name(lexer, arena, &name, err) < 0)
        return -1;
    if (!str_is(name, "tables") && !str_is(name, "columns"))
        return error_set_code(err, FAILURE_NO_TABLE,
                              "Table not found: greptime.information_schema.%s", name.ptr);
    if (!lexer_at(lexer, "."))
        buf_printf(out, "_tma1_information_%s ", name.ptr);
    if (!at_alias(lexer))
        buf_printf(out, "%s ", name.ptr);
    return 0;
}

static int check_token(const struct lexer *lexer, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (lexer_at(lexer, refusals[i].phrase))
            return error_set_code(err, FAILURE_UNSUPPORTED, "%s", refusals[i].reason);
    }
    struct lexer ahead = *lexer;
    bool names_time_type = lexer_take(&ahead, "INTERVAL") || lexer_take(&ahead, "TIMESTAMP");
    if (names_time_type && ahead.kind == TOKEN_STRING)
        return error_set_code(err, FAILURE_UNSUPPORTED, TIME_RULE);
    return 0;
}

/* Words go to lower case, which is what their result columns are then called. Blanks between
 * tokens become one space. */
static int add_token(struct batch *batch, struct lexer *lexer, struct buf *out, struct error *err)
{
    int compared = dialect_add_time_comparison(batch, lexer, out, err);
    if (compared != 0)
        return compared < 0 ? -1 : 0;
    if (check_token(lexer, err) < 0)
        return -1;
    if (lexer_take_schema(lexer, "public"))
        return 0;
    if (lexer_take_schema(lexer, "information_schema"))
        return add_information_view(lexer, &batch->arena, out, err);
    for (size_t i = 0; i < COUNT_OF(rewrites); i++) {
        if (lexer_take(lexer, rewrites[i].phrase)) {
            buf_printf(out, "%s ", rewrites[i].replacement);
            return 0;
        }
    }
    if (lexer->kind == TOKEN_WORD)
        add_word(out, lexer->token);
    else
        buf_add_str(out, lexer->token);
    const char *end = lexer->rest.ptr;
    lexer_advance(lexer);
    if (lexer->token.ptr != end)
        buf_add_char(out, ' ');
    return 0;
}

int dialect_translate(struct batch *batch, struct str sql, struct str *translated,
                      struct error *err)
{
    struct lexer lexer = lexer_start(sql);
    struct buf out = BUF_INIT;
    /* For `(query) LIMIT n`. SQLite keeps the order of a lone subquery. */
    if (lexer_at(&lexer, "("))
        buf_add_cstr(&out, "select * from ");
    int rc = 0;
    while (lexer.kind != TOKEN_END && rc == 0)
        rc = add_token(batch, &lexer, &out, err);
    *translated = arena_take(&batch->arena, &out);
    return rc;
}
