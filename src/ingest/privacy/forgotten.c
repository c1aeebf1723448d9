#include "tma1/ingest/privacy.h"

#include "tma1/base/fs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define HEADER "tma1-forgotten "
#define VERSION 1
#define FILE_MAX_BYTES ((size_t)1024 * 1024 * 1024)
#define HASH_DIGITS 16

static int compare_keys(const void *left, const void *right)
{
    const struct tombstone *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return a->kind - b->kind;
}

/* Of a repeated one the latest time is kept. */
static void sort(struct forgotten *forgotten)
{
    struct tombstone *items = forgotten->items;
    if (forgotten->count > 1)
        qsort(items, forgotten->count, sizeof(*items), compare_keys);
    size_t kept = 0;
    for (size_t i = 0; i < forgotten->count; i++) {
        if (kept == 0 || compare_keys(&items[kept - 1], &items[i]) != 0)
            items[kept++] = items[i];
        else if (items[i].time_ms > items[kept - 1].time_ms)
            items[kept - 1] = items[i];
    }
    forgotten->count = forgotten->sorted_count = kept;
}

void forgotten_add(struct forgotten *forgotten, enum forgotten_kind kind, uint64_t hash,
                   int64_t time_ms)
{
    forgotten->items = xgrow(forgotten->items, &forgotten->capacity, forgotten->count + 1,
                             sizeof(*forgotten->items));
    forgotten->items[forgotten->count++] = (struct tombstone){hash, time_ms, (char)kind};
}

static bool read_line(struct forgotten *forgotten, struct str line, bool with_items)
{
    static const char *const kinds[] = {"s", "f", "i", NULL};
    struct str kind, digits;
    int64_t time_ms;
    if (!str_split(&line, ' ', &kind) || !str_is_any(kind, kinds) ||
        !str_split(&line, ' ', &digits) || digits.len != HASH_DIGITS || !str_to_int(line, &time_ms))
        return false;
    char *end;
    uint64_t hash = strtoull(digits.ptr, &end, 16);
    if (with_items || kind.ptr[0] != FORGOTTEN_ITEM)
        forgotten_add(forgotten, (enum forgotten_kind)kind.ptr[0], hash, time_ms);
    return end == digits.ptr + digits.len;
}

static int read_text(struct forgotten *forgotten, struct str text, bool with_items,
                     struct error *err)
{
    struct str line = STR_EMPTY, number;
    int64_t version;
    str_split(&text, '\n', &line);
    if (!str_after(line, HEADER, &number) || !str_to_int(str_trim(number), &version))
        return error_set(err, "line 1 is damaged");
    if (version > VERSION)
        return error_set(err, "it has format %" PRId64 ", from a newer tma1", version);
    for (size_t place = 2; str_split(&text, '\n', &line); place++) {
        if (str_trim(line).len > 0 && !read_line(forgotten, str_trim(line), with_items))
            return error_set(err, "line %zu is damaged", place);
    }
    return 0;
}

int forgotten_load(struct forgotten *forgotten, const char *data_dir, bool with_items,
                   struct error *err)
{
    char *path = xasprintf("%s/" FORGOTTEN_FILE, data_dir);
    struct buf text = BUF_INIT;
    int rc = fs_read_file(path, FILE_MAX_BYTES, &text, err);
    if (rc == 0 && read_text(forgotten, buf_str(&text), with_items, err) < 0)
        rc = error_wrap(err, "cannot read '%s', which says what must stay forgotten", path);
    else if (rc < 0 && err->code == ENOENT)
        rc = 0;
    sort(forgotten);
    buf_release(&text);
    free(path);
    return rc;
}

int forgotten_save(struct forgotten *forgotten, const char *data_dir, struct error *err)
{
    sort(forgotten);
    struct buf text = BUF_INIT;
    buf_printf(&text, HEADER "%d\n", VERSION);
    for (size_t i = 0; i < forgotten->count; i++) {
        const struct tombstone *item = &forgotten->items[i];
        buf_printf(&text, "%c %016" PRIx64 " %" PRId64 "\n", item->kind, item->hash, item->time_ms);
    }
    char *path = xasprintf("%s/" FORGOTTEN_FILE, data_dir);
    int rc = fs_replace_file(path, buf_str(&text), err);
    free(path);
    buf_release(&text);
    return rc;
}

const struct tombstone *forgotten_find(const struct forgotten *forgotten, enum forgotten_kind kind,
                                       struct str name)
{
    if (forgotten->sorted_count == 0 || name.len == 0)
        return NULL;
    const struct tombstone key = {.hash = hash_bytes(name), .kind = (char)kind};
    return bsearch(&key, forgotten->items, forgotten->sorted_count, sizeof(key), compare_keys);
}

int64_t forgotten_until(const struct forgotten *forgotten, struct str path)
{
    int64_t until_ms = 0;
    for (; str_starts(path, "/") && path.len > 1; path = path_parent(path)) {
        const struct tombstone *found = forgotten_find(forgotten, FORGOTTEN_FOLDER, path);
        if (found && found->time_ms > until_ms)
            until_ms = found->time_ms;
    }
    return until_ms;
}

void forgotten_release(struct forgotten *forgotten)
{
    free(forgotten->items);
    *forgotten = (struct forgotten){0};
}
