#include "tma1/base/words.h"

#include "tma1/base/text.h"

#include <locale.h>
#include <string.h>
#include <uv.h>
#include <wctype.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#define ASCII_END 0x80
#define EACH_BYTE UINT64_C(0x0101010101010101)

struct range {
    uint32_t first;
    uint32_t last;
};

static const struct range han[] = {
    {0x2E80, 0x2FD5}, {0x3005, 0x3005}, {0x3007, 0x3007}, {0x3021, 0x3029},   {0x3038, 0x303B},
    {0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAD9}, {0x20000, 0x323AF},
};

/* Thai and Lao, Myanmar, Khmer, kana, Hangul. */
static const struct range unspaced[] = {
    {0x0E00, 0x0EFF}, {0x1000, 0x109F}, {0x1780, 0x17FF}, {0x3040, 0x30FF}, {0xAC00, 0xD7AF},
};

/* The C library's Unicode tables. On a system with no UTF-8 locale, only ASCII has a case. */
static locale_t unicode;

static void load_unicode(void)
{
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", "C"};
    for (size_t i = 0; i < COUNT_OF(names) && !unicode; i++)
        unicode = newlocale(LC_CTYPE_MASK, names[i], (locale_t)0);
}

static locale_t unicode_locale(void)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, load_unicode);
    return unicode;
}

static bool in_ranges(uint32_t code_point, const struct range ranges[], size_t count)
{
    for (size_t i = 0; i < count && code_point >= ranges[i].first; i++) {
        if (code_point <= ranges[i].last)
            return true;
    }
    return false;
}

enum letter_kind letter_kind(uint32_t code_point)
{
    if (code_point < ASCII_END) {
        bool is_letter = (code_point | 0x20) - 'a' < 26;
        return is_letter || code_point - '0' < 10 ? LETTER_ASCII : LETTER_NONE;
    }
    if (in_ranges(code_point, han, COUNT_OF(han)))
        return LETTER_HAN;
    return iswalnum_l((wint_t)code_point, unicode_locale()) ? LETTER_OTHER : LETTER_NONE;
}

bool letter_is_unspaced(uint32_t code_point)
{
    return in_ranges(code_point, unspaced, COUNT_OF(unspaced));
}

bool words_hold_unspaced(struct str text)
{
    while (text.len > 0) {
        if (letter_is_unspaced(text_next(&text)))
            return true;
    }
    return false;
}

/* Changes the case of eight ASCII bytes at once. Adding 128 - n to a byte sets its top bit when
 * the byte is at least n. */
static uint64_t change_case(uint64_t bytes, unsigned first)
{
    uint64_t from_first = bytes + EACH_BYTE * (ASCII_END - first);
    uint64_t past_last = bytes + EACH_BYTE * (ASCII_END - first - 26);
    return bytes ^ (from_first & ~past_last & EACH_BYTE * ASCII_END) >> 2;
}

/* Changes the case of the ASCII that starts `*rest`, where letters begin at `first`. */
static void add_ascii(struct buf *out, struct str *rest, unsigned first)
{
    char *to = buf_reserve(out, rest->len);
    const char *from = rest->ptr;
    size_t len = 0;
    for (uint64_t bytes; len + sizeof(bytes) <= rest->len; len += sizeof(bytes)) {
        memcpy(&bytes, from + len, sizeof(bytes));
        if (bytes & EACH_BYTE * ASCII_END)
            break;
        bytes = change_case(bytes, first);
        memcpy(to + len, &bytes, sizeof(bytes));
    }
    for (; len < rest->len && (unsigned char)from[len] < ASCII_END; len++)
        to[len] = (char)change_case((unsigned char)from[len], first);
    buf_set_len(out, out->len + len);
    *rest = str_skip(*rest, len);
}

void words_add_lower(struct buf *out, struct str text)
{
    for (add_ascii(out, &text, 'A'); text.len > 0; add_ascii(out, &text, 'A'))
        text_add_char(out, (uint32_t)towlower_l((wint_t)text_next(&text), unicode_locale()));
}

void words_add_upper(struct buf *out, struct str text)
{
    for (add_ascii(out, &text, 'a'); text.len > 0; add_ascii(out, &text, 'a'))
        text_add_char(out, (uint32_t)towupper_l((wint_t)text_next(&text), unicode_locale()));
}

static enum letter_kind first_kind(struct str text)
{
    return text.len > 0 ? letter_kind(text_next(&text)) : LETTER_NONE;
}

static enum letter_kind last_kind(struct str text)
{
    size_t start = text.len;
    while (start > 0 && ((unsigned char)text.ptr[--start] & 0xC0) == 0x80)
        continue;
    return first_kind(str_skip(text, start));
}

static enum letter_kind term_kind(struct str term)
{
    enum letter_kind result = LETTER_ASCII;
    while (term.len > 0 && result != LETTER_HAN) {
        enum letter_kind kind = letter_kind(text_next(&term));
        if (kind == LETTER_HAN || kind == LETTER_OTHER)
            result = kind;
    }
    return result;
}

/* Whether `neighbour` carries on the word that a term ends with `edge`. */
static bool continues(enum letter_kind term, enum letter_kind edge, enum letter_kind neighbour)
{
    if (edge == LETTER_NONE || term == LETTER_HAN)
        return false;
    return term == LETTER_ASCII ? neighbour == LETTER_ASCII : neighbour != LETTER_NONE;
}

bool words_find_term(struct str text, struct str term, size_t *at)
{
    *at = 0;
    if (term.len == 0)
        return text.len == 0;
    enum letter_kind kind = term_kind(term);
    for (; *at < text.len; ++*at) {
        const char *found = memmem(text.ptr + *at, text.len - *at, term.ptr, term.len);
        if (!found)
            break;
        *at = (size_t)(found - text.ptr);
        if (!continues(kind, first_kind(term), last_kind(str_head(text, *at))) &&
            !continues(kind, last_kind(term), first_kind(str_skip(text, *at + term.len))))
            return true;
    }
    return false;
}

bool words_hold_term(struct str text, struct str term)
{
    size_t at;
    return words_find_term(text, term, &at);
}
