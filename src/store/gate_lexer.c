#include "gate_lexer.h"

#include "tma1/base/text.h"

#include <ctype.h>
#include <string.h>

#define ZERO_WIDTH_NO_BREAK_SPACE 0xFEFF

static bool is_unicode_space(uint32_t c)
{
    return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
           c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

static bool is_space(const struct gate_lexer *lexer, uint32_t c)
{
    if (c < 0x80)
        return isspace((int)c);
    return lexer->rules != GATE_SQLITE && is_unicode_space(c);
}

/* The length of the run of letters, digits, '_' and perhaps '$' that starts `text`. */
static size_t word_length(const struct gate_lexer *lexer, struct str text, bool with_dollars)
{
    struct str rest = text;
    while (rest.len > 0) {
        struct str after = rest;
        uint32_t c = text_next(&after);
        bool belongs = c >= 0x80 ? !is_space(lexer, c)
                                 : isalnum((int)c) || c == '_' || (c == '$' && with_dollars);
        if (!belongs)
            break;
        rest = after;
    }
    return text.len - rest.len;
}

static void skip_block_comment(struct gate_lexer *lexer)
{
    size_t depth = 0;
    do {
        size_t step = 2;
        if (str_starts(lexer->rest, "/*") && (depth == 0 || lexer->rules == GATE_GREPTIME_NESTING))
            depth++;
        else if (str_starts(lexer->rest, "*/"))
            depth--;
        else
            step = 1;
        lexer->rest = str_skip(lexer->rest, step);
    } while (depth > 0 && lexer->rest.len > 0);
    lexer->unterminated = depth > 0;
}

static void skip_blanks(struct gate_lexer *lexer)
{
    while (lexer->rest.len > 0) {
        struct str after = lexer->rest;
        struct str comment;
        uint32_t c = text_next(&after);
        if (is_space(lexer, c) || c == ZERO_WIDTH_NO_BREAK_SPACE)
            lexer->rest = after;
        else if (str_starts(lexer->rest, "--"))
            str_split(&lexer->rest, '\n', &comment);
        else if (str_starts(lexer->rest, "/*"))
            skip_block_comment(lexer);
        else
            return;
    }
}

static struct gate_token take(struct gate_lexer *lexer, enum gate_kind kind, size_t len)
{
    struct gate_token token = {kind, str_head(lexer->rest, len)};
    lexer->rest = str_skip(lexer->rest, len);
    return token;
}

/* A doubled quote needs no rule: it reads as two quotations that touch. */
static struct gate_token take_quoted(struct gate_lexer *lexer, struct str closer)
{
    struct str inside = str_skip(lexer->rest, closer.len);
    const char *end = memmem(inside.ptr, inside.len, closer.ptr, closer.len);
    lexer->unterminated = !end;
    size_t len = end ? (size_t)(end - inside.ptr) : inside.len;
    lexer->rest = str_skip(inside, len + closer.len);
    return (struct gate_token){GATE_QUOTED, str_head(inside, len)};
}

/* After a prefix, as in E'a\'b' or X'…', a backslash may or may not escape the quote. */
static bool has_escaped_quote(struct str text)
{
    if (str_starts(text, "&"))
        text = str_skip(text, 1);
    struct str piece;
    while (str_starts(text, "'")) {
        text = str_skip(text, 1);
        if (str_split(&text, '\'', &piece) && str_ends(piece, "\\"))
            return true;
    }
    return false;
}

static struct gate_token take_word(struct gate_lexer *lexer)
{
    struct gate_token word = take(lexer, GATE_WORD, word_length(lexer, lexer->rest, true));
    bool number_with_dollar =
        isdigit((unsigned char)word.text.ptr[0]) && str_contains(word.text, "$");
    if (number_with_dollar || has_escaped_quote(lexer->rest))
        word.kind = GATE_AMBIGUOUS;
    return word;
}

/* GreptimeDB reads $$…$$ and $tag$…$tag$ as strings. */
static struct gate_token take_dollar(struct gate_lexer *lexer)
{
    size_t len = 1 + word_length(lexer, str_skip(lexer->rest, 1), false);
    if (str_starts(str_skip(lexer->rest, len), "$"))
        return take_quoted(lexer, str_head(lexer->rest, len + 1));
    return take(lexer, GATE_MARK, len);
}

/* SQLite reads `$name(…)` as one parameter, whatever quotes stand in the brackets. */
static struct gate_token take_parameter(struct gate_lexer *lexer)
{
    struct str rest = lexer->rest;
    size_t len = 1 + word_length(lexer, str_skip(rest, 1), true);
    while (len > 1 && str_starts(str_skip(rest, len), "::"))
        len += 2 + word_length(lexer, str_skip(rest, len + 2), true);
    if (len > 1 && str_starts(str_skip(rest, len), "(")) {
        while (len < rest.len && rest.ptr[len] != ')' && !isspace((unsigned char)rest.ptr[len]))
            len++;
    }
    return take(lexer, GATE_MARK, len);
}

struct gate_token gate_next_token(struct gate_lexer *lexer)
{
    skip_blanks(lexer);
    if (lexer->rest.len == 0)
        return (struct gate_token){GATE_END, STR_EMPTY};
    char first = lexer->rest.ptr[0];
    bool sqlite = lexer->rules == GATE_SQLITE;
    if (strchr("'\"`", first))
        return take_quoted(lexer, str_head(lexer->rest, 1));
    if (sqlite && first == '[')
        return take_quoted(lexer, STR("]"));
    if (sqlite && strchr("$@:#", first))
        return take_parameter(lexer);
    if (first == '$')
        return take_dollar(lexer);
    if (!sqlite && strchr("@#", first) && str_starts(str_skip(lexer->rest, 1), "$"))
        return take(lexer, GATE_AMBIGUOUS, 2);
    if (word_length(lexer, lexer->rest, true) > 0)
        return take_word(lexer);
    return take(lexer, GATE_MARK, 1);
}
