/* The tokens of a statement, and the small steps that its parsers are made of. */
#ifndef TMA1_STORE_BUILTIN_LEXER_H
#define TMA1_STORE_BUILTIN_LEXER_H

#include "tma1/base/arena.h"
#include "tma1/base/error.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NAME, /* in double quotes or backticks */
    TOKEN_STRING,
    TOKEN_BLOB, /* X'00ff' */
    TOKEN_NUMBER,
    TOKEN_MARK,     /* any other single byte */
    TOKEN_UNCLOSED, /* a quotation or comment that the text ends in */
};

/* A place in a text, at one token. Copy it to look ahead. */
struct lexer {
    enum token_kind kind;
    struct str token; /* as written, quotes included */
    struct str rest;  /* what follows it */
};

struct lexer lexer_start(struct str sql);
/* Moves past white space and comments to the next token. */
void lexer_advance(struct lexer *lexer);
/* Moves to the next token that is a bracket, a ";" or unclosed, or to some token before it. */
void lexer_advance_past_values(struct lexer *lexer);
bool lexer_at_mark(const struct lexer *lexer, char mark);
bool lexer_take_mark(struct lexer *lexer, char mark);
/* The text from the current token to the end. */
struct str lexer_remainder(const struct lexer *lexer);

/* `phrase` is words and marks with a space between them, and matches in any case. */
bool lexer_at(const struct lexer *lexer, const char *phrase);
/* Moves past the phrase, if all of it is there. */
bool lexer_take(struct lexer *lexer, const char *phrase);
/* What the current string or quoted name stands for; in `arena` if it had to be copied. */
struct str lexer_unquote(const struct lexer *lexer, struct arena *arena);

/* Fails with a syntax error: `wanted` was expected here. */
int lexer_fail(const struct lexer *lexer, const char *wanted, struct error *err);
int lexer_expect(struct lexer *lexer, const char *phrase, struct error *err);
int lexer_expect_end(const struct lexer *lexer, struct error *err);
/* Takes a name, in lower case unless it is quoted. It lives in `arena`, followed by a NUL. */
int lexer_name(struct lexer *lexer, struct arena *arena, struct str *name, struct error *err);
/* As lexer_name, after `public.` or `greptime.public.` if that is there. */
int lexer_table_name(struct lexer *lexer, struct arena *arena, struct str *name, struct error *err);
/* Moves past `schema.` or `greptime.schema.`, quoted or not, if that is there. */
bool lexer_take_schema(struct lexer *lexer, const char *schema);

#endif
