/* Splits SQL into tokens as one engine would, for the gate. */
#ifndef TMA1_STORE_GATE_LEXER_H
#define TMA1_STORE_GATE_LEXER_H

#include "tma1/base/str.h"

enum gate_rules {
    GATE_SQLITE,
    GATE_GREPTIME,
    GATE_GREPTIME_NESTING, /* releases differ on whether block comments nest */
};

struct gate_lexer {
    struct str rest;
    enum gate_rules rules;
    bool unterminated; /* the text ended inside a quotation or comment */
};

enum gate_kind {
    GATE_END,
    GATE_WORD,
    GATE_QUOTED, /* a string or a name; the text is what stands between the quotes */
    GATE_MARK,
    GATE_AMBIGUOUS, /* where it ends depends on the release */
};

struct gate_token {
    enum gate_kind kind;
    struct str text;
};

/* Passes over white space and comments. */
struct gate_token gate_next_token(struct gate_lexer *lexer);

#endif
