#include "zone_file.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <stdlib.h>

#define ZONE_FILE_MAX ((size_t)256 * 1024)
#define HEADER_SIZE 44
#define TYPE_SIZE 6
#define OFFSET_MAX_MS (26 * MS_PER_HOUR)

/* A header and the data that follows it. */
struct block {
    bool is_modern; /* version 2 or later: a block with 64-bit times follows the first, then a rule
                     */
    size_t time_size;
    size_t leap_count;
    size_t time_count;
    size_t type_count;
    const char *times;
    const char *type_indexes;
    const char *types;
};

static int64_t read_signed(const char *bytes, size_t size)
{
    uint64_t value = (unsigned char)bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return (int64_t)value;
}

static bool take_block(struct str *rest, size_t time_size, struct block *block)
{
    enum {
        UT_FLAGS,
        STANDARD_FLAGS,
        LEAPS,
        TIMES,
        TYPES,
        NAME_BYTES,
        COUNTS
    };
    if (rest->len < HEADER_SIZE || !str_starts(*rest, "TZif"))
        return false;
    size_t counts[COUNTS];
    for (size_t i = 0; i < COUNTS; i++) {
        int64_t count = read_signed(rest->ptr + HEADER_SIZE - 4 * (COUNTS - i), 4);
        if (count < 0 || count > (int64_t)ZONE_FILE_MAX)
            return false;
        counts[i] = (size_t)count;
    }
    size_t size = HEADER_SIZE + counts[TIMES] * (time_size + 1) + counts[TYPES] * TYPE_SIZE +
                  counts[NAME_BYTES] + counts[LEAPS] * (time_size + 4) + counts[STANDARD_FLAGS] +
                  counts[UT_FLAGS];
    if (size > rest->len || counts[TYPES] == 0)
        return false;
    *block = (struct block){
        .is_modern = rest->ptr[4] != '\0',
        .time_size = time_size,
        .leap_count = counts[LEAPS],
        .time_count = counts[TIMES],
        .type_count = counts[TYPES],
        .times = rest->ptr + HEADER_SIZE,
    };
    block->type_indexes = block->times + block->time_count * time_size;
    block->types = block->type_indexes + block->time_count;
    *rest = str_skip(*rest, size);
    return true;
}

static bool read_offset(const struct block *block, size_t type, int64_t *offset)
{
    if (type >= block->type_count)
        return false;
    *offset = read_signed(block->types + type * TYPE_SIZE, 4) * MS_PER_SECOND;
    return llabs(*offset) <= OFFSET_MAX_MS;
}

static bool read_changes(const struct block *block, struct zone_history *history)
{
    history->changes = xcalloc(block->time_count + 1, sizeof(history->changes[0]));
    history->change_count = block->time_count;
    for (size_t i = 0; i < block->time_count; i++) {
        struct zone_change *change = &history->changes[i];
        int64_t seconds = read_signed(block->times + i * block->time_size, block->time_size);
        if (__builtin_mul_overflow(seconds, MS_PER_SECOND, &change->ms))
            change->ms = seconds < 0 ? INT64_MIN : INT64_MAX;
        if (i > 0 && change->ms < history->changes[i - 1].ms)
            return false;
        if (!read_offset(block, (unsigned char)block->type_indexes[i], &change->offset))
            return false;
    }
    return read_offset(block, 0, &history->first_offset);
}

/* Without a rule, the last offset stays. */
static bool read_rule(const struct block *block, struct str footer, struct zone_history *history)
{
    if (block->is_modern && (footer.len < 2 || !str_ends(footer, "\n")))
        return false;
    struct str text = str_trim(footer);
    if (text.len > 0) {
        return str_copy(history->rule_text, ZONE_RULE_SIZE, text) &&
               zone_rule_parse(text, &history->rule);
    }
    size_t count = history->change_count;
    history->rule.standard_offset =
        count > 0 ? history->changes[count - 1].offset : history->first_offset;
    return true;
}

static int parse(struct str bytes, struct zone_history *history, struct error *err)
{
    struct block block;
    if (!take_block(&bytes, 4, &block) || (block.is_modern && !take_block(&bytes, 8, &block)))
        return error_set(err, "it is not a time zone file");
    if (block.leap_count > 0)
        return error_set(err, "it counts leap seconds, which timestamps do not");
    if (!read_changes(&block, history) || !read_rule(&block, bytes, history))
        return error_set(err, "it is damaged");
    return 0;
}

int zone_file_read(const char *path, struct zone_history *history, struct error *err)
{
    *history = (struct zone_history){0};
    struct buf bytes = BUF_INIT;
    int rc = fs_read_file(path, ZONE_FILE_MAX, &bytes, err);
    if (rc == 0 && parse(buf_str(&bytes), history, err) < 0) {
        free(history->changes);
        *history = (struct zone_history){0};
        rc = error_wrap(err, "cannot use '%s'", path);
    }
    buf_release(&bytes);
    return rc;
}
