/* The format, version 1:
 *
 *     tma1-event 1 <id> <source> <time in ms> <body length> <body sum> <header sum>\n<body>\n
 *
 * The header has a sum of its own, so that a damaged length is not mistaken for a body that has
 * yet to arrive. Every later version starts with the same word and its number. */
#include "tma1/base/envelope.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define MAGIC "tma1-event "
#define VERSION 1
#define WORD_MAX 64
#define HEADER_MAX 256
#define SUM_DIGITS 16

/* Each step is reversible, so a change within eight bytes always changes the sum. */
static uint64_t mix(uint64_t sum, const unsigned char bytes[8])
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    sum = (sum ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return sum ^ (sum >> 32);
}

static struct str checksum(struct str bytes, char out[SUM_DIGITS + 1])
{
    uint64_t sum = bytes.len;
    size_t at = 0;
    for (; bytes.len - at >= 8; at += 8)
        sum = mix(sum, (const unsigned char *)bytes.ptr + at);
    unsigned char tail[8] = {0};
    if (at < bytes.len)
        memcpy(tail, bytes.ptr + at, bytes.len - at);
    (void)snprintf(out, SUM_DIGITS + 1, "%016" PRIx64, mix(sum, tail));
    return (struct str){out, SUM_DIGITS};
}

bool envelope_is_word(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c >= 0x80 || (!isalnum(c) && c != '_' && c != '-' && c != '.'))
            return false;
    }
    return text.len > 0 && text.len <= WORD_MAX;
}

void envelope_mint_id(char out[ENVELOPE_ID_SIZE])
{
    static atomic_uint calls;
    uint64_t parts[2];
    if (getentropy(parts, sizeof(parts)) < 0) {
        /* A sandbox may refuse the call. */
        struct timespec now = {0};
        (void)clock_gettime(CLOCK_REALTIME, &now);
        parts[0] = (uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec;
        parts[1] = (uint64_t)getpid() << 32 | atomic_fetch_add(&calls, 1);
    }
    (void)snprintf(out, ENVELOPE_ID_SIZE, "%016" PRIx64 "%016" PRIx64, parts[0], parts[1]);
}

void envelope_add(struct buf *out, const struct envelope *envelope)
{
    assert(envelope_is_word(envelope->id) && envelope_is_word(envelope->source));
    assert(envelope->body.len <= HOOK_BODY_MAX);
    char sum[SUM_DIGITS + 1];
    size_t start = out->len;
    buf_reserve(out, HEADER_MAX + envelope->body.len + 1);
    buf_printf(out, MAGIC "%d %.*s %.*s %" PRId64 " %zu %s ", VERSION, STR_ARG(envelope->id),
               STR_ARG(envelope->source), envelope->time_ms, envelope->body.len,
               checksum(envelope->body, sum).ptr);
    buf_add_str(out, checksum(str_skip(buf_str(out), start), sum));
    buf_add_char(out, '\n');
    buf_add_str(out, envelope->body);
    buf_add_char(out, '\n');
}

static bool take_number(struct str *fields, int64_t *number)
{
    struct str field;
    return str_split(fields, ' ', &field) && str_to_int(field, number);
}

static bool take_word(struct str *fields, struct str *word)
{
    return str_split(fields, ' ', word) && envelope_is_word(*word);
}

enum envelope_status envelope_take(struct str *rest, struct envelope *envelope)
{
    if (!str_equal(str_head(*rest, strlen(MAGIC)), str_head(STR(MAGIC), rest->len)))
        return ENVELOPE_BROKEN;
    struct str window = str_head(*rest, HEADER_MAX);
    struct str header = STR_EMPTY;
    str_split(&window, '\n', &header);

    struct str fields = str_skip(header, strlen(MAGIC));
    int64_t version = 0;
    if (take_number(&fields, &version) && version > VERSION)
        return ENVELOPE_NEWER;
    if (header.len == HEADER_MAX)
        return ENVELOPE_BROKEN;
    if (header.len == rest->len)
        return ENVELOPE_PARTIAL;

    struct envelope found;
    struct str body_sum;
    int64_t len;
    char sum[SUM_DIGITS + 1];
    if (version != VERSION || !take_word(&fields, &found.id) ||
        !take_word(&fields, &found.source) || !take_number(&fields, &found.time_ms) ||
        !take_number(&fields, &len) || (uint64_t)len > HOOK_BODY_MAX ||
        !take_word(&fields, &body_sum) ||
        !str_equal(fields, checksum(str_head(header, header.len - fields.len), sum)))
        return ENVELOPE_BROKEN;

    struct str after_header = str_skip(*rest, header.len + 1);
    if (after_header.len <= (size_t)len)
        return ENVELOPE_PARTIAL;
    found.body = str_head(after_header, (size_t)len);
    if (after_header.ptr[len] != '\n' || !str_equal(body_sum, checksum(found.body, sum)))
        return ENVELOPE_BROKEN;
    *envelope = found;
    *rest = str_skip(after_header, found.body.len + 1);
    return ENVELOPE_OK;
}
