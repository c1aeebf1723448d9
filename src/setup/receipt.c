#include "receipt.h"

#include "tma1/base/fs.h"
#include "tma1/base/json_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECEIPT_VERSION 1
#define RECEIPT_MAX_BYTES (4 * 1024 * 1024)

static const struct note *latest(const struct receipt *receipt, const char *file, const char *key)
{
    for (size_t i = receipt->count; i > 0; i--) {
        const struct note *note = &receipt->notes[i - 1];
        if (strcmp(note->key, key) == 0 && strcmp(note->file, file) == 0)
            return note;
    }
    return NULL;
}

static bool counts(const struct receipt *receipt, const struct note *note)
{
    return note->value && latest(receipt, note->file, note->key) == note;
}

const char *receipt_get(const struct receipt *receipt, const char *file, const char *key)
{
    const struct note *note = latest(receipt, file, key);
    return note ? note->value : NULL;
}

void receipt_put(struct receipt *receipt, const char *file, const char *key, const char *value)
{
    const char *old = receipt_get(receipt, file, key);
    if (old && value ? strcmp(old, value) == 0 : old == value)
        return;
    receipt->notes =
        xgrow(receipt->notes, &receipt->capacity, receipt->count + 1, sizeof(*receipt->notes));
    receipt->notes[receipt->count++] = (struct note){
        arena_copy(&receipt->arena, str_of(file)).ptr,
        arena_copy(&receipt->arena, str_of(key)).ptr,
        value ? arena_copy(&receipt->arena, str_of(value)).ptr : NULL,
    };
}

bool receipt_next(const struct receipt *receipt, size_t *cursor, struct note *note)
{
    while (*cursor > 0) {
        *note = receipt->notes[--*cursor];
        if (counts(receipt, &receipt->notes[*cursor]))
            return true;
    }
    return false;
}

void receipt_forget_file(struct receipt *receipt, const char *file)
{
    struct note note;
    for (size_t cursor = receipt->count; receipt_next(receipt, &cursor, &note);) {
        if (strcmp(note.file, file) == 0)
            receipt_put(receipt, file, note.key, NULL);
    }
}

int receipt_load(struct receipt *receipt, const char *data_dir, struct error *err)
{
    *receipt = (struct receipt){0};
    struct arena *arena = &receipt->arena;
    receipt->path = arena_printf(arena, "%s/install.json", data_dir).ptr;
    if (fs_read_file(receipt->path, RECEIPT_MAX_BYTES, &receipt->saved, err) < 0)
        return err->code == ENOENT ? 0 : -1;
    struct span root, note;
    if (span_parse(buf_str(&receipt->saved), &root, err) < 0)
        return error_wrap(err, "'%s' is damaged; delete it", receipt->path);
    if (span_int_or(span_get(root, "version"), 0) != RECEIPT_VERSION)
        return error_set(err, "'%s' is in another release's format; upgrade tma1, or delete it",
                         receipt->path);
    for (struct span_cursor at = span_elements(span_get(root, "notes"));
         span_next_element(&at, &note);) {
        struct span file, key, value;
        SPAN_PICK(note, {"file", &file}, {"key", &key}, {"value", &value});
        receipt_put(receipt, span_text(arena, file).ptr, span_text(arena, key).ptr,
                    span_text(arena, value).ptr);
    }
    return 0;
}

/* Empty when no note counts. */
static struct buf render(const struct receipt *receipt)
{
    struct writer out = {0};
    bool is_empty = true;
    write_open(&out, NULL, '{');
    write_int(&out, "version", RECEIPT_VERSION);
    write_open(&out, "notes", '[');
    for (size_t i = 0; i < receipt->count; i++) {
        const struct note *note = &receipt->notes[i];
        if (!counts(receipt, note))
            continue;
        is_empty = false;
        write_open(&out, NULL, '{');
        write_text(&out, "file", str_of(note->file));
        write_text(&out, "key", str_of(note->key));
        write_text(&out, "value", str_of(note->value));
        write_close(&out, '}');
    }
    write_close(&out, ']');
    write_close(&out, '}');
    if (is_empty)
        buf_clear(&out.text);
    return out.text;
}

int receipt_save(struct receipt *receipt, struct error *err)
{
    struct buf text = render(receipt);
    int rc = 0;
    if (text.len == 0 && receipt->saved.len > 0) {
        if (unlink(receipt->path) < 0 && errno != ENOENT)
            rc = error_errno(err, "cannot delete '%s'", receipt->path);
    } else if (!str_equal(buf_str(&text), buf_str(&receipt->saved))) {
        rc = fs_replace_file(receipt->path, buf_str(&text), err);
    }
    if (rc == 0) {
        buf_clear(&receipt->saved);
        buf_add_str(&receipt->saved, buf_str(&text));
    }
    buf_release(&text);
    return rc;
}

void receipt_release(struct receipt *receipt)
{
    free(receipt->notes);
    arena_release(&receipt->arena);
    buf_release(&receipt->saved);
}
