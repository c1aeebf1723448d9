#include "tma1/base/finder.h"

#include <assert.h>
#include <string.h>

#define KEY_LEN 3
#define STRIDE 6 /* as many keys as start within eight bytes */

/* `bytes` has the first byte of the key lowest. The bit that tells the cases apart is ignored. */
static size_t slot_of(uint64_t bytes)
{
    return (((uint32_t)bytes | 0x202020U) * UINT32_C(0x3779B100)) >> (32 - FINDER_SLOT_BITS);
}

static size_t slot_at(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    return slot_of(bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16);
}

/* True when a word may start at one of the next STRIDE places. Reads eight bytes. */
static bool has_candidate(const struct finder *finder, const char *text)
{
    uint64_t bytes;
    memcpy(&bytes, text, sizeof(bytes));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    bytes = __builtin_bswap64(bytes);
#endif
    const uint8_t *first = finder->first;
    return first[slot_of(bytes)] | first[slot_of(bytes >> 8)] | first[slot_of(bytes >> 16)] |
           first[slot_of(bytes >> 24)] | first[slot_of(bytes >> 32)] | first[slot_of(bytes >> 40)];
}

void finder_add(struct finder *finder, const char *word)
{
    struct str text = str_of(word);
    assert(text.len >= KEY_LEN && finder->count < FINDER_WORDS_MAX);
    uint8_t number = ++finder->count;
    uint8_t *link = &finder->first[slot_at(word)];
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

static bool match_at(const struct finder *finder, struct str text, size_t at,
                     struct finder_match *match)
{
    uint8_t number = finder->first[slot_at(text.ptr + at)];
    for (; number; number = finder->next[number]) {
        if (starts_with(text.ptr + at, text.len - at, finder->words[number])) {
            *match = (struct finder_match){at, finder->words[number].len, number - 1U};
            return true;
        }
    }
    return false;
}

bool finder_find(const struct finder *finder, struct str text, size_t from,
                 struct finder_match *match)
{
    size_t at = from;
    while (at + KEY_LEN <= text.len) {
        while (at + sizeof(uint64_t) <= text.len && !has_candidate(finder, text.ptr + at))
            at += STRIDE;
        for (size_t stop = at + STRIDE; at < stop && at + KEY_LEN <= text.len; at++) {
            if (match_at(finder, text, at, match))
                return true;
        }
    }
    return false;
}
