#include "terms.h"

#include "tma1/base/text.h"
#include "tma1/base/words.h"

#define WORD_MAX_BYTES 200
#define FIRST_UNSPACED 0x0E00

static bool stands_alone(uint32_t c)
{
    return c >= FIRST_UNSPACED && (letter_is_unspaced(c) || letter_kind(c) == LETTER_HAN);
}

/* An accent that is written after its letter. */
static bool is_combining(uint32_t c)
{
    return c >= 0x0300 && c <= 0x036F;
}

struct str terms_spaced(struct arena *arena, struct str text)
{
    struct buf out = BUF_INIT;
    struct str rest = text, uncopied = text;
    while (rest.len > 0) {
        struct str before = rest;
        uint32_t c = text_next(&rest);
        if (!stands_alone(c))
            continue;
        buf_add(&out, uncopied.ptr, uncopied.len - before.len);
        buf_add_char(&out, ' ');
        text_add_char(&out, c);
        buf_add_char(&out, ' ');
        uncopied = rest;
    }
    if (out.len == 0)
        return text;
    buf_add_str(&out, uncopied);
    return arena_take(arena, &out);
}

struct gathering {
    struct arena *arena;
    struct str *terms;
    size_t count;
    bool takes_function_words;
};

/* English words that say nothing of a subject. A match on these alone would rank as high in the
 * fusion as a match by meaning, and no question would ever be a miss. The briefing's list is
 * longer: it also drops words such as "use", by which one may well search. */
/* clang-format off */
static const char *const function_words[] = {
    "about", "after", "am", "an", "and", "any", "are", "as", "at", "be", "because", "been",
    "before", "but", "by", "can", "could", "did", "do", "does", "don", "for", "from", "had", "has",
    "have", "how", "if", "in", "into", "is", "it", "its", "just", "may", "me", "must", "my", "no",
    "not", "of", "on", "or", "our", "should", "so", "than", "that", "the", "their", "them", "then",
    "there", "these", "they", "this", "those", "to", "us", "was", "we", "were", "what", "when",
    "where", "which", "who", "why", "will", "with", "would", "you", "your", NULL,
};
/* clang-format on */

static void add_term(struct gathering *found, struct str words)
{
    struct buf lower = BUF_INIT;
    words_add_lower(&lower, terms_spaced(found->arena, words));
    struct str term = arena_printf(found->arena, "\"%s\"", buf_cstr(&lower));
    bool is_wanted = found->takes_function_words || !str_is_any(buf_str(&lower), function_words);
    buf_release(&lower);
    for (size_t i = 0; i < found->count; i++) {
        if (str_equal(found->terms[i], term))
            return;
    }
    if (is_wanted && found->count < TERMS_MAX)
        found->terms[found->count++] = term;
}

static void add_pairs(struct gathering *found, struct str run)
{
    do {
        add_term(found, text_head(run, 2));
        text_next(&run);
    } while (text_head(run, 1).len < run.len && found->count < TERMS_MAX);
}

enum run_kind {
    RUN_OF_SIGNS,
    RUN_OF_LETTERS,
    RUN_UNSPACED
};

static enum run_kind kind_of(struct str rest)
{
    uint32_t c = text_next(&rest);
    if (stands_alone(c))
        return RUN_UNSPACED;
    return letter_kind(c) != LETTER_NONE || is_combining(c) ? RUN_OF_LETTERS : RUN_OF_SIGNS;
}

static void gather(struct gathering *found, struct str text)
{
    while (text.len > 0 && found->count < TERMS_MAX) {
        enum run_kind kind = kind_of(text);
        struct str run = text;
        while (text.len > 0 && kind_of(text) == kind)
            text_next(&text);
        run.len -= text.len;
        if (kind == RUN_UNSPACED)
            add_pairs(found, run);
        else if (kind == RUN_OF_LETTERS && run.len <= WORD_MAX_BYTES && text_count(run) > 1)
            add_term(found, run);
    }
}

size_t terms_of_query(struct arena *arena, struct str text, struct str terms[TERMS_MAX])
{
    struct gathering found = {arena, terms};
    gather(&found, text);
    found.takes_function_words = true;
    if (found.count == 0)
        gather(&found, text);
    return found.count;
}
