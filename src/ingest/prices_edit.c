#include "tma1/ingest/prices_edit.h"

#include "prices_file.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* Fifteen digits give back every number that a price can be. */
#define DUMP_FLAGS JSON_REAL_PRECISION(15)

struct editing {
    const char *user_path;
    int lock;
    struct price_files files;
};

static int refuse(struct error *err)
{
    err->code = EINVAL;
    return -1;
}

/* End it also after a failure. */
static int begin(struct editing *editing, const char *user_path, struct error *err)
{
    char *path = xasprintf("%s.lock", user_path);
    *editing = (struct editing){user_path, open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    int rc = editing->lock < 0 ? -1 : flock(editing->lock, LOCK_EX);
    while (rc < 0 && errno == EINTR)
        rc = flock(editing->lock, LOCK_EX);
    if (rc < 0)
        error_errno(err, "cannot lock '%s'", path);
    free(path);
    return rc < 0 ? -1 : price_files_read(&editing->files, user_path, err);
}

static void end(struct editing *editing)
{
    if (editing->lock >= 0)
        close(editing->lock);
    price_files_release(&editing->files);
}

static int check(const struct editing *editing, const char *path_to_name, struct error *err)
{
    struct prices *prices = prices_parse(&editing->files, path_to_name, err);
    int rc = prices ? 0 : refuse(err);
    prices_free(prices);
    return rc;
}

static int add_dumped(const char *bytes, size_t len, void *text)
{
    buf_add(text, bytes, len);
    return 0;
}

/* A link to the file stays a link. */
static int replace(struct editing *editing, enum price_layer layer, const json_t *document,
                   struct error *err)
{
    struct buf *text = &editing->files.texts[layer];
    bool is_own = layer == PRICES_OWN;
    buf_clear(text);
    json_dump_callback(document, add_dumped, text,
                       DUMP_FLAGS | (is_own ? JSON_INDENT(2) : JSON_COMPACT));
    buf_add_char(text, '\n');
    if (text->len > PRICES_FILE_MAX)
        return error_set_code(err, EINVAL, "the prices come to more than %zu MiB",
                              PRICES_FILE_MAX >> 20);
    if (check(editing, is_own ? NULL : editing->user_path, err) < 0)
        return -1;
    char *path = prices_layer_path(editing->user_path, layer);
    char *target = realpath(path, NULL);
    int rc = fs_replace_file(target ? target : path, buf_str(text), err);
    free(target);
    free(path);
    return rc;
}

/* `models`, or the vendor's group in it that has the model. */
static json_t *group_of(json_t *models, const char *model, const char **vendor)
{
    json_t *group;
    json_object_foreach(models, *vendor, group)
    {
        if (json_is_object(json_object_get(group, model)) && !json_object_get(group, "input") &&
            !str_is(str_of(model), "long_context"))
            return group;
    }
    *vendor = NULL;
    return models;
}

/* Adds the member if it is missing. Takes `empty`. */
static json_t *member_or(json_t *object, const char *key, json_t *empty)
{
    if (!json_object_get(object, key))
        json_object_set(object, key, empty);
    json_decref(empty);
    return json_object_get(object, key);
}

/* The size of the list when none is from that instant. */
static size_t place_of_change(const json_t *changes, struct str from)
{
    int64_t wanted_ms = 0, from_ms;
    (void)clock_parse(from, &wanted_ms);
    size_t place = 0;
    while (place < json_array_size(changes) &&
           (price_change_time(json_array_get(changes, place), &from_ms, NULL) < 0 ||
            from_ms != wanted_ms))
        place++;
    return place;
}

static json_t *change_from(json_t *entry, struct str from)
{
    json_t *changes = member_or(entry, CHANGES_KEY, json_array());
    size_t place = place_of_change(changes, from);
    if (place == json_array_size(changes))
        json_array_append_new(changes, json_pack("{s:s%}", FROM_KEY, from.ptr, from.len));
    return json_array_get(changes, place);
}

static int set_keys(json_t *document, const char *model, const struct price_edit *edit,
                    struct error *err)
{
    json_error_t problem;
    json_t *keys = json_loadb(edit->keys.ptr, edit->keys.len, JSON_REJECT_DUPLICATES, &problem);
    if (!keys)
        return error_set_code(err, EINVAL, "the prices are not valid JSON: %s", problem.text);
    const char *vendor, *key;
    member_or(document, "version", json_integer(PLAIN_VERSION));
    json_t *group = group_of(member_or(document, "models", json_object()), model, &vendor);
    json_t *target = member_or(group, model, json_object());
    if (edit->from.len > 0) {
        json_object_set_new(document, "version", json_integer(DATED_VERSION));
        target = change_from(target, edit->from);
    }
    json_t *value;
    json_object_foreach(keys, key, value)
    {
        if (price_key_twin(key))
            json_object_del(target, price_key_twin(key));
    }
    json_object_update(target, keys);
    json_decref(keys);
    return 0;
}

static int remove_keys(json_t *document, const char *model, const struct price_edit *edit,
                       struct error *err)
{
    const char *vendor;
    json_t *models = json_object_get(document, "models");
    json_t *group = group_of(models, model, &vendor);
    json_t *entry = json_object_get(group, model);
    json_t *changes = json_object_get(entry, CHANGES_KEY);
    if (!entry)
        return error_set_code(err, ENOENT, "you have set no price for '%s'", model);
    if (edit->from.len > 0 && json_array_remove(changes, place_of_change(changes, edit->from)) < 0)
        return error_set_code(err, ENOENT, "you have set no price for '%s' from %.*s", model,
                              STR_ARG(edit->from));
    if (json_array_size(changes) == 0)
        json_object_del(entry, CHANGES_KEY);
    if (edit->from.len == 0 || json_object_size(entry) == 0)
        json_object_del(group, model);
    if (vendor && json_object_size(group) == 0)
        json_object_del(models, vendor);
    return 0;
}

static int edit_own(const char *user_path, const struct price_edit *edit, bool is_setting,
                    struct error *err)
{
    struct editing editing;
    json_t *document = NULL;
    char *model = str_dup(edit->model);
    int rc = begin(&editing, user_path, err);
    /* A fault that was there before is reported with its file, unless this edit mends it. */
    struct error before;
    bool was_at_fault = rc == 0 && check(&editing, user_path, &before) < 0;
    if (rc == 0)
        document = price_document_parse(buf_str(&editing.files.texts[PRICES_OWN]), 0, err);
    rc = document ? (is_setting ? set_keys : remove_keys)(document, model, edit, err) : -1;
    if (rc == 0)
        rc = replace(&editing, PRICES_OWN, document, err);
    if (rc < 0 && was_at_fault)
        rc = error_set_code(err, EINVAL, "%s", before.message);
    json_decref(document);
    free(model);
    end(&editing);
    return rc;
}

int prices_set(const char *user_path, const struct price_edit *edit, struct error *err)
{
    return edit_own(user_path, edit, true, err);
}

int prices_unset(const char *user_path, const struct price_edit *edit, struct error *err)
{
    return edit_own(user_path, edit, false, err);
}

int prices_import(const char *user_path, struct price_import *import, struct error *err)
{
    json_t *document = litellm_convert(import, err);
    if (!document)
        return refuse(err);
    struct editing editing;
    int rc = begin(&editing, user_path, err);
    if (rc == 0)
        rc = replace(&editing, PRICES_IMPORTED, document, err);
    end(&editing);
    json_decref(document);
    return rc;
}

int prices_unimport(const char *user_path, struct error *err)
{
    struct editing editing;
    char *path = prices_layer_path(user_path, PRICES_IMPORTED);
    int rc = begin(&editing, user_path, err);
    buf_clear(&editing.files.texts[PRICES_IMPORTED]);
    if (rc == 0 && check(&editing, user_path, err) < 0)
        rc = error_wrap(err, "without the import");
    if (rc == 0 && unlink(path) < 0)
        rc = errno == ENOENT ? error_set_code(err, ENOENT, "no prices are imported")
                             : error_errno(err, "cannot remove '%s'", path);
    free(path);
    end(&editing);
    return rc;
}
