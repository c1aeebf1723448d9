#include "tma1/base/nearest.h"

#define TYPED_MAX 64
#define LIKELY_EDITS_MAX 2

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein's. */
static size_t edit_distance(struct str typed, const char *known)
{
    size_t row[TYPED_MAX + 1] = {0};
    for (size_t i = 0; i <= typed.len; i++)
        row[i] = i;
    for (; *known; known++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= typed.len; i++) {
            size_t replaced = diagonal + (typed.ptr[i - 1] != *known);
            diagonal = row[i];
            row[i] = smaller(replaced, smaller(row[i], row[i - 1]) + 1);
        }
    }
    return row[typed.len];
}

void nearest_offer(struct nearest *nearest, const char *word)
{
    size_t edits = edit_distance(str_head(nearest->typed, TYPED_MAX), word);
    if (!nearest->word || edits < nearest->edits) {
        nearest->word = word;
        nearest->edits = edits;
    }
}

bool nearest_is_likely(const struct nearest *nearest)
{
    return nearest->word && nearest->edits <= LIKELY_EDITS_MAX &&
           2 * nearest->edits <= nearest->typed.len;
}
