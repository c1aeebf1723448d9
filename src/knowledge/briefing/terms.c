#include "terms.h"

#include "tma1/base/text.h"
#include "tma1/base/words.h"

#define WORD_CHARACTERS_MIN 3

/* clang-format off */
static const char *const stop_words[] = {
    "about", "after", "again", "all", "also", "and", "any", "are", "because", "been", "before",
    "being", "but", "can", "could", "did", "does", "doesn", "don", "each", "for", "from", "get",
    "had", "has", "have", "her", "here", "him", "his", "how", "into", "its", "just", "let", "like",
    "may", "more", "most", "must", "need", "not", "now", "only", "other", "our", "out", "over",
    "please", "she", "should", "some", "such", "than", "that", "the", "their", "them", "then",
    "there", "these", "they", "this", "those", "too", "use", "used", "using", "very", "want", "was",
    "were", "what", "when", "where", "which", "while", "who", "why", "will", "with", "would", "you",
    "your", NULL,
};
/* clang-format on */

static void add_word(struct map *terms, struct str word)
{
    if (text_count(word) >= WORD_CHARACTERS_MIN && !str_is_any(word, stop_words))
        map_put(terms, word, terms);
}

void terms_collect(struct map *terms, struct str text)
{
    struct buf lower = BUF_INIT;
    words_add_lower(&lower, text);
    struct str rest = buf_str(&lower), word = {rest.ptr, 0};
    const char *neighbour = NULL;
    while (rest.len > 0) {
        const char *at = rest.ptr;
        uint32_t character = text_next(&rest);
        enum letter_kind kind = letter_kind(character);
        bool is_unspaced = kind == LETTER_HAN || letter_is_unspaced(character);
        if (is_unspaced && neighbour)
            map_put(terms, (struct str){neighbour, (size_t)(rest.ptr - neighbour)}, terms);
        neighbour = is_unspaced ? at : NULL;
        if (kind != LETTER_NONE && !is_unspaced) {
            word.len = (size_t)(rest.ptr - word.ptr);
        } else {
            add_word(terms, word);
            word = (struct str){rest.ptr, 0};
        }
    }
    add_word(terms, word);
    buf_release(&lower);
}
