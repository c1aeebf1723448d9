/* The tokens of the text index, and the functions that search with it.
 *
 * The index has to name every row in which a search could find its term, and may name more. So
 * a token ends wherever a match may: between ASCII and other letters, and after each character
 * of a script that runs words together. For the same reason FTS5 can be given a short hash of
 * each token, once for each text, which it indexes much faster. Both are part of the file's
 * format. */
#include "functions.h"

#include "tma1/base/block.h"
#include "tma1/base/hash.h"
#include "tma1/base/text.h"
#include "tma1/base/words.h"

#define RECENT_TOKENS 1024
#define NO_ZERO_BYTE UINT32_C(0x80808080)
#define QUERY_MAX_TOKENS 32
/* Every indexed text has this token, for a term that has none of its own. */
#define ANY_TEXT "_"

static bool stands_alone(uint32_t code_point)
{
    return letter_kind(code_point) == LETTER_HAN || letter_is_unspaced(code_point);
}

static bool is_ascii_word(char lower)
{
    return ((unsigned)(lower - 'a') < 26) | ((unsigned)(lower - '0') < 10);
}

static uint32_t ascii_word_bytes(const char *block)
{
    return block_between(block, 'a', 'z') | block_between(block, '0', '9');
}

static const char *skip_ascii_word(const char *at, const char *end)
{
    for (; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        size_t len = block_first(~ascii_word_bytes(at));
        if (len < BLOCK_BYTES)
            return at + len;
    }
    while (at < end && is_ascii_word(*at))
        at++;
    return at;
}

/* Stops at a byte that is beyond ASCII, too. */
static const char *skip_to_word(const char *at, const char *end)
{
    for (; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        size_t len = block_first(ascii_word_bytes(at) | block_outside(at, 0));
        if (len < BLOCK_BYTES)
            return at + len;
    }
    while (at < end && !is_ascii_word(*at) && (unsigned char)*at < 0x80)
        at++;
    return at;
}

/* Takes a token that starts beyond ASCII off `*rest`, or else one character that starts none. */
static bool take_wide_token(struct str *rest)
{
    uint32_t first = text_next(rest);
    if (stands_alone(first))
        return true;
    if (letter_kind(first) == LETTER_NONE)
        return false;
    for (struct str ahead = *rest; ahead.len > 0; *rest = ahead) {
        uint32_t next = text_next(&ahead);
        if (letter_kind(next) != LETTER_OTHER || letter_is_unspaced(next))
            break;
    }
    return true;
}

/* Takes the next token off `*rest`, which is in lower case. */
static bool next_token(struct str *rest, struct str *token)
{
    const char *at = rest->ptr;
    const char *end = at + rest->len;
    while ((at = skip_to_word(at, end)) < end) {
        const char *start = at;
        at = skip_ascii_word(at, end);
        bool found = at > start;
        *rest = (struct str){at, (size_t)(end - at)};
        found = found || take_wide_token(rest);
        at = rest->ptr;
        if (found) {
            *token = (struct str){start, (size_t)(at - start)};
            return true;
        }
    }
    return false;
}

typedef int (*token_callback)(void *context, int flags, const char *token, int len, int start,
                              int end);

static int emit_hash(token_callback emit, void *context, uint32_t hash)
{
    const char bytes[] = {(char)hash, (char)(hash >> 8), (char)(hash >> 16), (char)(hash >> 24)};
    return emit(context, 0, bytes, sizeof(bytes), 0, 0);
}

static int tokenize(Fts5Tokenizer *tokenizer, void *context, int flags, const char *text, int len,
                    token_callback emit)
{
    (void)tokenizer;
    struct str given = {text, (size_t)len};
    int result = SQLITE_OK;
    if (!(flags & FTS5_TOKENIZE_QUERY) || str_is(given, ANY_TEXT))
        result = emit(context, 0, ANY_TEXT, sizeof(ANY_TEXT) - 1, 0, 0);
    struct buf lower = BUF_INIT;
    words_add_lower(&lower, given);
    struct str rest = buf_str(&lower);
    struct str token;
    uint32_t recent[RECENT_TOKENS] = {0};
    while (result == SQLITE_OK && next_token(&rest, &token)) {
        uint32_t hash = (uint32_t)hash_bytes(token) | NO_ZERO_BYTE;
        uint32_t *slot = &recent[(hash ^ hash >> 16) % RECENT_TOKENS];
        if (*slot != hash)
            result = emit_hash(emit, context, hash);
        *slot = hash;
    }
    buf_release(&lower);
    return result;
}

static int create_tokenizer(void *arg, const char **options, int count, Fts5Tokenizer **tokenizer)
{
    (void)options;
    (void)count;
    *tokenizer = arg; /* it has no state, but must not be NULL */
    return SQLITE_OK;
}

static void delete_tokenizer(Fts5Tokenizer *tokenizer)
{
    (void)tokenizer;
}

bool search_register_tokenizer(sqlite3 *db)
{
    fts5_api *api = NULL;
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db, "SELECT fts5(?1)", -1, &statement, NULL) != SQLITE_OK)
        return false;
    sqlite3_bind_pointer(statement, 1, (void *)&api, "fts5_api_ptr", NULL);
    sqlite3_step(statement);
    sqlite3_finalize(statement);
    fts5_tokenizer tokenizer = {create_tokenizer, delete_tokenizer, tokenize};
    return api && api->xCreateTokenizer(api, "tma1", db, &tokenizer, NULL) == SQLITE_OK;
}

static bool any_character(struct str text, bool (*test)(uint32_t code_point))
{
    while (text.len > 0) {
        if (test(text_next(&text)))
            return true;
    }
    return false;
}

/* The FTS5 query for the rows that may hold a term. */
static void search_tokens(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct buf lower = BUF_INIT;
    struct buf query = BUF_INIT;
    words_add_lower(&lower, function_text(arguments[0]));
    struct str rest = buf_str(&lower);
    struct str token;
    bool matches_inside_words = any_character(rest, stands_alone);
    for (int taken = 0; taken < QUERY_MAX_TOKENS && next_token(&rest, &token); taken++) {
        bool at_edge = token.ptr == lower.data || rest.len == 0;
        if (!matches_inside_words || !at_edge || any_character(token, stands_alone))
            buf_printf(&query, "\"%.*s\" ", STR_ARG(token));
    }
    if (query.len == 0)
        buf_add_cstr(&query, "\"" ANY_TEXT "\"");
    function_return_text(context, &query);
    buf_release(&lower);
}

static void has_unspaced_script(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_result_int(context, words_hold_unspaced(function_text(arguments[0])));
}

static void matches_term(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct str text = function_text(arguments[0]);
    sqlite3_result_int(context, words_hold_term(text, function_text(arguments[1])));
}

const struct function search_functions[] = {
    {"matches_term", 2, matches_term},
    {"search_tokens", 1, search_tokens, true},
    {"has_unspaced_script", 1, has_unspaced_script},
    {NULL},
};
