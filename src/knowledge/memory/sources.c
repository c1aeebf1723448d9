#include "sources.h"

#include "../events.h"
#include "../projects.h"
#include "markdown.h"

#include "tma1/base/fs.h"
#include "tma1/base/hash.h"
#include "tma1/base/sha256.h"
#include "tma1/knowledge/ulid.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define ID_MAX_BYTES 64
#define DEFAULT_KIND "reference"

/* What a path says of its item. */
struct address {
    bool is_note;
    struct str folder;
    struct str project;
    struct str name;
};

struct str source_path(struct corpus *corpus, struct str project, struct str name, bool is_note)
{
    return arena_printf(corpus->arena, "%s/%.*s/%.*s" ITEM_SUFFIX,
                        is_note ? NOTES_FOLDER : MEMORY_FOLDER,
                        STR_ARG(str_or(project, STR(GLOBAL_FOLDER))), STR_ARG(name));
}

struct str source_of(struct corpus *corpus, const struct item *item)
{
    return source_path(corpus, item->project, item->name, item_is_note(item));
}

const char *source_absolute(struct corpus *corpus, struct str path)
{
    return arena_printf(corpus->arena, "%s/%.*s", corpus->data_dir, STR_ARG(path)).ptr;
}

bool source_has_name(struct str file_name)
{
    return str_ends(file_name, ITEM_SUFFIX) && !str_starts(file_name, ".");
}

static struct address address_of(struct corpus *corpus, struct str path)
{
    struct str file = path_base(path), folder = STR_EMPTY;
    str_after(path_parent(path), "/", &folder);
    return (struct address){
        .is_note = str_starts(path, NOTES_FOLDER "/"),
        .folder = folder,
        .project = arena_copy(corpus->arena, project_of_name(folder)),
        .name = arena_copy(corpus->arena, str_head(file, file.len - strlen(ITEM_SUFFIX))),
    };
}

static struct str hash_of(struct corpus *corpus, struct str text)
{
    char hex[SHA256_TEXT_SIZE];
    return arena_copy(corpus->arena, sha256_format(text, hex));
}

static int load(struct corpus *corpus, struct str path, struct str *text, struct error *err)
{
    struct buf content = BUF_INIT;
    int rc = fs_read_file(source_absolute(corpus, path), ITEM_FILE_MAX, &content, err);
    *text = arena_take(corpus->arena, &content);
    return rc;
}

struct str source_hash(struct corpus *corpus, struct str path)
{
    struct str text;
    return load(corpus, path, &text, NULL) < 0 ? STR_EMPTY : hash_of(corpus, text);
}

/* A file with no id of its own gets the same one each time it is indexed. */
static struct str id_of_path(struct corpus *corpus, struct str path)
{
    struct str hex = hash_of(corpus, path);
    char id[ULID_LENGTH] = {'7'};
    for (size_t i = 1; i < ULID_LENGTH; i++)
        id[i] = (char)(hex.ptr[i] >= 'a' ? hex.ptr[i] - 'a' + 'A' : hex.ptr[i]);
    return arena_copy(corpus->arena, (struct str){id, sizeof(id)});
}

static bool other_file_has_id(struct corpus *corpus, struct str path, struct str other,
                              struct str id)
{
    struct str text;
    struct item item;
    return other.len > 0 && !str_equal(other, path) && load(corpus, other, &text, NULL) == 0 &&
           markdown_read(corpus->arena, text, address_of(corpus, other).is_note, &item, NULL) ==
               0 &&
           str_equal(item.id, id);
}

/* A file copied as the pattern for another keeps the id of the first, and perhaps its name. */
static bool is_copy(struct corpus *corpus, struct str path, const struct address *address,
                    const struct item *item)
{
    struct str holder = CORPUS_TEXT(corpus, "knowledge/items#path_of_id", TEXT_ARG(item->id));
    if (holder.len == 0 && file_name_check(item->name, "name", NULL) == 0)
        holder = source_path(corpus, address->project, item->name, address->is_note);
    return other_file_has_id(corpus, path, holder, item->id);
}

static int check_address(const struct address *address, struct error *err)
{
    if (address->folder.len == 0)
        return error_set(err, "it belongs in a project's folder, or in " GLOBAL_FOLDER);
    if (address->project.len == 0 && !str_is(address->folder, GLOBAL_FOLDER))
        return error_set(err, "the folder of the global scope is called " GLOBAL_FOLDER);
    return file_name_check(address->name, "name", err);
}

/* The path decides the project and the name. */
static int interpret(struct corpus *corpus, struct str path, struct str text, int64_t modified_ms,
                     struct item *item, struct error *err)
{
    const struct address address = address_of(corpus, path);
    if (check_address(&address, err) < 0 ||
        markdown_read(corpus->arena, text, address.is_note, item, err) < 0)
        return -1;
    struct str kind = address.is_note ? STR(NOTE_KIND) : str_or(item->kind, STR(DEFAULT_KIND));
    int place = choice_find(kind, item_kinds, "kind", err);
    if (place < 0)
        return -1;
    item->kind = str_of(item_kinds[place]);
    if (item_is_note(item) != address.is_note)
        return error_set(err, "a note belongs under " NOTES_FOLDER "/");
    if (item->id.len > ID_MAX_BYTES || item->tags.count > ITEM_LIST_MAX ||
        item->files.count > ITEM_LIST_MAX)
        return error_set(err, "the id has over 64 bytes, or there are over 100 tags or files");
    if (item->id.len == 0 || is_copy(corpus, path, &address, item))
        item->id = id_of_path(corpus, path);
    item->project = address.project;
    item->name = address.name;
    item->updated = str_or(item->updated, corpus_time(corpus, modified_ms - corpus->now_ms));
    item->created = str_or(item->created, item->updated);
    item->valid_from = str_or(item->valid_from, item->created);
    item->content_hash = hash_of(corpus, text);
    return 0;
}

static struct str indexed_id(struct corpus *corpus, struct str path, struct str hash)
{
    return CORPUS_TEXT(corpus, "knowledge/items#id_at", TEXT_ARG(path), TEXT_ARG(hash));
}

static void unindex(struct corpus *corpus, struct str path, const char *event)
{
    struct str id = indexed_id(corpus, path, STR_EMPTY);
    if (id.len == 0)
        return;
    item_rows_remove(corpus, id);
    event_log(corpus,
              (struct logged){event, STR_EMPTY, address_of(corpus, path).project, id, path});
}

static int index_item(struct corpus *corpus, struct str path, struct item *item, struct error *err)
{
    struct str id = indexed_id(corpus, path, item->content_hash);
    if (id.len > 0) {
        item->id = id;
        return 0;
    }
    if (project_note_write(corpus, item->project, err) < 0)
        return -1;
    if (!str_equal(indexed_id(corpus, path, STR_EMPTY), item->id))
        unindex(corpus, path, "unindexed");
    item_rows_put(corpus, item);
    return 0;
}

static void note_source(struct corpus *corpus, struct str path, struct stamp stamp,
                        struct str problem)
{
    if (!str_equal(CORPUS_TEXT(corpus, "knowledge/items#problem", TEXT_ARG(path)), problem))
        corpus->has_changed = true;
    CORPUS_RUN(corpus, "knowledge/items#note_source", TEXT_ARG(path), INT_ARG(stamp.inode),
               INT_ARG(stamp.size), INT_ARG(stamp.modified_ns), TEXT_ARG(problem));
}

int source_read(struct corpus *corpus, struct str path, struct item *item, struct error *err)
{
    const char *absolute = source_absolute(corpus, path);
    struct stat info = {0};
    if (stat(absolute, &info) < 0 && (errno == ENOENT || errno == ENOTDIR)) {
        unindex(corpus, path, "removed");
        corpus->has_changed |= CORPUS_RUN(corpus, "knowledge/items#forget_source", TEXT_ARG(path));
        return error_set_code(err, ENOENT, "there is no file '%s'", absolute);
    }
    struct stamp stamp = stamp_of(&info);
    struct error problem;
    struct str text;
    if (load(corpus, path, &text, &problem) == 0 &&
        interpret(corpus, path, text, stamp.modified_ns / NS_PER_MS, item, &problem) == 0 &&
        index_item(corpus, path, item, &problem) == 0) {
        note_source(corpus, path, stamp, STR_EMPTY);
        return 0;
    }
    unindex(corpus, path, "unindexed");
    note_source(corpus, path, stamp, str_of(problem.message));
    return error_set_code(err, EINVAL, "cannot use '%s' until it is mended by hand: %s", absolute,
                          problem.message);
}

bool source_follow(struct corpus *corpus, struct str path, bool is_thorough)
{
    struct stat info;
    if (!is_thorough && stat(source_absolute(corpus, path), &info) == 0) {
        struct stamp stamp = stamp_of(&info);
        if (CORPUS_RUN(corpus, "knowledge/items#is_as_before", TEXT_ARG(path), INT_ARG(stamp.inode),
                       INT_ARG(stamp.size), INT_ARG(stamp.modified_ns)))
            return false;
    }
    struct item item = {0};
    bool had_changed = corpus->has_changed;
    corpus->has_changed = false;
    int rc = source_read(corpus, path, &item, NULL);
    bool has_changed = corpus->has_changed;
    corpus->has_changed |= had_changed;
    if (rc == 0 && has_changed)
        event_log(corpus, (struct logged){"indexed", STR_EMPTY, item.project, item.id, path});
    return has_changed;
}
