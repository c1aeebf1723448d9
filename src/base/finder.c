#include "tma1/base/finder.h"

#include <assert.h>

#define KEY_LEN 3

/* The bit that tells upper from lower case is set in every byte. */
static uint32_t push(uint32_t key, char byte)
{
    return (key | (unsigned char)byte | 0x20U) << 8;
}

static size_t slot_of(uint32_t key)
{
    return (key * UINT32_C(0x9E3779B1)) >> (32 - FINDER_SLOT_BITS);
}

void finder_add(struct finder *finder, const char *word)
{
    struct str text = str_of(word);
    assert(text.len >= KEY_LEN && finder->count < FINDER_WORDS_MAX);
    uint8_t number = ++finder->count;
    uint8_t *link = &finder->first[slot_of(push(push(push(0, word[0]), word[1]), word[2]))];
    while (*link && finder->words[*link].len > text.len)
        link = &finder->next[*link];
    finder->words[number] = text;
    finder->next[number] = *link;
    *link = number;
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

static bool starts_with(const char *text, size_t len, struct str word)
{
    if (len < word.len)
        return false;
    for (size_t i = word.len; i-- > 0;) {
        if (lower(text[i]) != lower(word.ptr[i]))
            return false;
    }
    return true;
}

bool finder_find(const struct finder *finder, struct str text, size_t from,
                 struct finder_match *match)
{
    if (from + KEY_LEN > text.len)
        return false;
    uint32_t key = push(push(0, text.ptr[from]), text.ptr[from + 1]);
    for (size_t at = from; at + KEY_LEN <= text.len; at++) {
        key = push(key, text.ptr[at + KEY_LEN - 1]);
        for (uint8_t number = finder->first[slot_of(key)]; number; number = finder->next[number]) {
            if (starts_with(text.ptr + at, text.len - at, finder->words[number])) {
                *match = (struct finder_match){at, finder->words[number].len, number - 1U};
                return true;
            }
        }
    }
    return false;
}
