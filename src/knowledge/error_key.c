#include "error_key.h"

#include "tma1/base/text.h"
#include "tma1/base/words.h"

#include <ctype.h>
#include <string.h>

#define HASH_DIGITS_MIN 7

/* "12", "30ms", "0x7f" and "9fceb02" vary; "e0425" and "ts2304" name an error. */
static bool varies(struct str word)
{
    if (isdigit((unsigned char)word.ptr[0]))
        return true;
    bool has_digit = false;
    for (size_t i = 0; i < word.len; i++) {
        if (!isxdigit((unsigned char)word.ptr[i]))
            return false;
        has_digit |= isdigit((unsigned char)word.ptr[i]) != 0;
    }
    return has_digit && word.len >= HASH_DIGITS_MIN;
}

static void add_word(struct buf *key, struct str word)
{
    if (word.len > 0 && !varies(word))
        buf_printf(key, "%s%.*s", key->len > 0 ? " " : "", STR_ARG(word));
}

struct str error_key(struct arena *arena, struct str text)
{
    struct buf lower = BUF_INIT, key = BUF_INIT;
    words_add_lower(&lower, text);
    struct str rest = buf_str(&lower), word = {rest.ptr, 0};
    size_t path_start = 0;
    while (rest.len > 0) {
        uint32_t character = text_next(&rest);
        if (letter_kind(character) != LETTER_NONE) {
            word.len = (size_t)(rest.ptr - word.ptr);
            continue;
        }
        add_word(&key, word);
        word = (struct str){rest.ptr, 0};
        if (character == '/' && key.len > 0)
            buf_set_len(&key, path_start);
        else if (character == 0 || character > '~' || !strchr("._-@+~", (int)character))
            path_start = key.len;
    }
    add_word(&key, word);
    buf_release(&lower);
    return arena_take(arena, &key);
}
