#include "lexer.h"

#include "failure.h"

#include "tma1/base/text.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#define QUOTED_BYTES 80

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_byte(char c)
{
    return (unsigned char)c >= 0x80 || (unsigned)((c | 0x20) - 'a') < 26 || is_digit(c) || c == '_';
}

/* Stops at a comment that is not closed. */
static struct str skip_blanks(struct str text)
{
    while (text.len > 0) {
        char first = text.ptr[0];
        struct str comment;
        if (first == ' ' || (first >= '\t' && first <= '\r'))
            text = str_skip(text, 1);
        else if (first == '-' && str_starts(text, "--"))
            str_split(&text, '\n', &comment);
        else if (first == '/' && str_starts(text, "/*") &&
                 str_after(str_skip(text, 2), "*/", &comment))
            text = comment;
        else
            break;
    }
    return text;
}

/* The end of the quotation that opens at `start`, or 0 when it has none. */
static size_t quotation_end(struct str text, size_t start)
{
    char quote = text.ptr[start];
    for (size_t at = start + 1; at < text.len; at++) {
        const char *closer = memchr(text.ptr + at, quote, text.len - at);
        if (!closer)
            break;
        at = (size_t)(closer - text.ptr) + 1;
        if (at == text.len || text.ptr[at] != quote)
            return at;
    }
    return 0;
}

static size_t word_end(struct str text)
{
    size_t len = 0;
    while (len < text.len && is_word_byte(text.ptr[len]))
        len++;
    return len;
}

/* Takes in whatever clings to the number, for its reader to refuse. */
static size_t number_end(struct str text)
{
    size_t len = 1;
    for (; len < text.len; len++) {
        char c = text.ptr[len];
        bool signs_exponent = (c == '+' || c == '-') && (text.ptr[len - 1] | 0x20) == 'e';
        if (!is_word_byte(c) && c != '.' && !signs_exponent)
            break;
    }
    return len;
}

/* Sets `*len` to 0 for a token that is not closed. */
static enum token_kind measure(struct str text, size_t *len)
{
    char first = text.ptr[0];
    char second = (char)(text.len > 1 ? text.ptr[1] : '\0');
    if (first == '\'' || first == '"' || first == '`') {
        *len = quotation_end(text, 0);
        return first == '\'' ? TOKEN_STRING : TOKEN_NAME;
    }
    if ((first == 'x' || first == 'X') && second == '\'') {
        *len = quotation_end(text, 1);
        return TOKEN_BLOB;
    }
    if (is_digit(first) || (first == '.' && is_digit(second))) {
        *len = number_end(text);
        return TOKEN_NUMBER;
    }
    if (is_word_byte(first)) {
        *len = word_end(text);
        return TOKEN_WORD;
    }
    *len = first == '/' && second == '*' ? 0 : 1;
    return TOKEN_MARK;
}

void lexer_advance(struct lexer *lexer)
{
    struct str text = skip_blanks(lexer->rest);
    size_t len = 0;
    lexer->kind = text.len > 0 ? measure(text, &len) : TOKEN_END;
    if (len == 0 && text.len > 0) {
        lexer->kind = TOKEN_UNCLOSED;
        len = text.len;
    }
    lexer->token = (struct str){text.ptr, len};
    lexer->rest = (struct str){text.ptr + len, text.len - len};
}

void lexer_advance_past_values(struct lexer *lexer)
{
    static const bool stops[UCHAR_MAX + 1] = {
        ['\''] = true, ['"'] = true, ['`'] = true, ['('] = true,
        [')'] = true,  [';'] = true, ['-'] = true, ['/'] = true,
    };
    struct str text = lexer->rest;
    size_t at = 0;
    for (;;) {
        while (at < text.len && !stops[(unsigned char)text.ptr[at]])
            at++;
        size_t end = at < text.len && text.ptr[at] == '\'' ? quotation_end(text, at) : 0;
        if (end == 0)
            break;
        at = end;
    }
    lexer->rest = str_skip(text, at);
    lexer_advance(lexer);
}

struct lexer lexer_start(struct str sql)
{
    struct lexer lexer = {.rest = sql.ptr ? sql : STR_EMPTY};
    lexer_advance(&lexer);
    return lexer;
}

struct str lexer_remainder(const struct lexer *lexer)
{
    return (struct str){lexer->token.ptr, lexer->token.len + lexer->rest.len};
}

bool lexer_at_mark(const struct lexer *lexer, char mark)
{
    return lexer->kind == TOKEN_MARK && lexer->token.ptr[0] == mark;
}

bool lexer_take_mark(struct lexer *lexer, char mark)
{
    if (!lexer_at_mark(lexer, mark))
        return false;
    lexer_advance(lexer);
    return true;
}

bool lexer_take(struct lexer *lexer, const char *phrase)
{
    struct lexer ahead = *lexer;
    while (*phrase) {
        size_t len = strcspn(phrase, " ");
        if (ahead.token.len != len || strncasecmp(ahead.token.ptr, phrase, len) != 0)
            return false;
        lexer_advance(&ahead);
        phrase += len + (phrase[len] == ' ');
    }
    *lexer = ahead;
    return true;
}

bool lexer_at(const struct lexer *lexer, const char *phrase)
{
    struct lexer ahead = *lexer;
    return lexer_take(&ahead, phrase);
}

struct str lexer_unquote(const struct lexer *lexer, struct arena *arena)
{
    char quote = lexer->token.ptr[0];
    struct str inside = {lexer->token.ptr + 1, lexer->token.len - 2};
    if (!memchr(inside.ptr, quote, inside.len))
        return inside;
    char *text = arena_alloc(arena, inside.len);
    size_t len = 0;
    while (inside.len > 0) {
        const char *doubled = memchr(inside.ptr, quote, inside.len);
        size_t run = doubled ? (size_t)(doubled - inside.ptr) + 1 : inside.len;
        memcpy(text + len, inside.ptr, run);
        len += run;
        inside = str_skip(inside, run + 1);
    }
    return (struct str){text, len};
}

int lexer_fail(const struct lexer *lexer, const char *wanted, struct error *err)
{
    struct str found = str_or(text_cut(lexer->token, QUOTED_BYTES), STR("the end"));
    return error_set_code(err, FAILURE_SYNTAX, "Invalid SQL syntax: expected %s, found %.*s",
                          wanted, STR_ARG(found));
}

int lexer_expect(struct lexer *lexer, const char *phrase, struct error *err)
{
    return lexer_take(lexer, phrase) ? 0 : lexer_fail(lexer, phrase, err);
}

int lexer_expect_end(const struct lexer *lexer, struct error *err)
{
    return lexer->kind == TOKEN_END ? 0 : lexer_fail(lexer, "the end of the statement", err);
}

int lexer_name(struct lexer *lexer, struct arena *arena, struct str *name, struct error *err)
{
    if (lexer->kind == TOKEN_NAME) {
        *name = arena_copy(arena, lexer_unquote(lexer, arena));
    } else if (lexer->kind == TOKEN_WORD) {
        char *lower = arena_alloc(arena, lexer->token.len + 1);
        for (size_t i = 0; i < lexer->token.len; i++)
            lower[i] = (char)tolower((unsigned char)lexer->token.ptr[i]);
        lower[lexer->token.len] = '\0';
        *name = (struct str){lower, lexer->token.len};
    } else {
        *name = STR_EMPTY;
        return lexer_fail(lexer, "a name", err);
    }
    lexer_advance(lexer);
    return 0;
}

static bool take_qualifier(struct lexer *lexer, const char *name)
{
    struct str text = lexer->token;
    if (lexer->kind == TOKEN_NAME)
        text = (struct str){text.ptr + 1, text.len - 2};
    if (!str_is_nocase(text, name))
        return false;
    struct lexer ahead = *lexer;
    lexer_advance(&ahead);
    if (!lexer_take(&ahead, "."))
        return false;
    *lexer = ahead;
    return true;
}

bool lexer_take_schema(struct lexer *lexer, const char *schema)
{
    struct lexer ahead = *lexer;
    take_qualifier(&ahead, "greptime");
    if (!take_qualifier(&ahead, schema))
        return false;
    *lexer = ahead;
    return true;
}

int lexer_table_name(struct lexer *lexer, struct arena *arena, struct str *name, struct error *err)
{
    lexer_take_schema(lexer, "public");
    if (lexer_name(lexer, arena, name, err) < 0)
        return -1;
    if (lexer_at(lexer, "."))
        return error_set_code(err, FAILURE_NO_DATABASE, "Database not found: %s", name->ptr);
    return 0;
}
