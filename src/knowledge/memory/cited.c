/* A stamp is kept in the item's front matter, so it outlives the index. It is checked against the
 * project's folder. One taken in a worktree may describe work that is not merged yet, so the index
 * also remembers what the project's folder held at that moment, and either counts as unchanged. */
#include "cited.h"

#include "../events.h"
#include "../projects.h"
#include "reconcile.h"

#include "tma1/base/fs.h"
#include "tma1/base/hash.h"
#include "tma1/sensors/libgit.h"

#include <fcntl.h>
#include <git2.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Of a larger file, the start and the size are hashed. */
#define HASHED_MAX_BYTES ((size_t)4 * 1024 * 1024)
#define NAMED_MAX_BYTES 512
#define CANDIDATES_MAX 500
#define FOUND_MAX 20
/* A file this young may change again without its stat showing it. */
#define SETTLED_MS (2 * MS_PER_SECOND)
#define ABSENT "absent"

struct str cited_root(struct corpus *corpus, const struct visit *by, struct str project)
{
    struct str folder = project.len > 0 ? project_folder(corpus, project) : STR_EMPTY;
    if (!by || by->tree.len == 0 || folder.len == 0 || !str_equal(by->project, project) ||
        (path_within(by->repository, folder) && by->repository.len > folder.len))
        return folder;
    struct str below =
        path_within(folder, by->repository) ? str_skip(folder, by->repository.len) : STR_EMPTY;
    return arena_printf(corpus->arena, "%.*s%.*s", STR_ARG(by->tree), STR_ARG(below));
}

static struct str relative_to(struct str root, struct str path)
{
    if (path_within(path, root) && path.len > root.len)
        path = str_skip(path, root.len + 1);
    while (str_starts(path, "./"))
        path = str_skip(path, 2);
    return path;
}

/* NULL for a relative path with no root. */
static const char *locate(struct corpus *corpus, struct str root, struct str path)
{
    if (str_starts(path, "/"))
        return arena_copy(corpus->arena, path).ptr;
    if (str_starts(path, "~/"))
        return arena_printf(corpus->arena, "%s%.*s", corpus->home, STR_ARG(str_skip(path, 1))).ptr;
    if (root.len == 0)
        return NULL;
    return arena_printf(corpus->arena, "%.*s/%.*s", STR_ARG(root), STR_ARG(path)).ptr;
}

/* Empty when it cannot be told. Of a folder, only that it is there is known. */
static struct str hash_file(struct corpus *corpus, const char *path)
{
    struct stat info;
    if (!path)
        return STR_EMPTY;
    if (stat(path, &info) < 0)
        return STR(ABSENT);
    if (!S_ISREG(info.st_mode))
        return STR("folder");
    struct buf content = BUF_INIT;
    struct str hash = STR_EMPTY;
    size_t size = (size_t)info.st_size;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0 &&
        fs_read_at(fd, 0, size < HASHED_MAX_BYTES ? size : HASHED_MAX_BYTES, &content) == 0)
        hash = arena_printf(corpus->arena, "%016" PRIx64, hash_bytes(buf_str(&content)) ^ size);
    if (fd >= 0)
        close(fd);
    buf_release(&content);
    return hash;
}

static struct str head_of(struct corpus *corpus, struct str root)
{
    git_repository *repository = NULL;
    git_oid id;
    struct str head = STR_EMPTY;
    if (libgit_open(&repository, root, LIBGIT_AT_OR_ABOVE_FOLDER) == 0 &&
        git_reference_name_to_id(&id, repository, "HEAD") == 0)
        head = arena_copy(corpus->arena, str_of(git_oid_tostr_s(&id)));
    git_repository_free(repository);
    return head;
}

/* Takes the next word that could be a path, without the punctuation round it. */
static bool next_word(struct str *rest, struct str *word)
{
    size_t len = 0;
    while (len < rest->len && !strchr(" \t\n\"'`()[]{}<>,;:#*=|!?", rest->ptr[len]))
        len++;
    bool has_more = rest->len > 0;
    *word = str_head(*rest, len);
    *rest = str_skip(*rest, len + 1);
    while (str_ends(*word, "."))
        word->len--;
    return has_more;
}

static bool looks_like_file(struct str word)
{
    bool has_sign = str_contains(word, "/") || str_contains(word, ".") || str_ends(word, "file");
    return has_sign && word.len <= NAMED_MAX_BYTES && !str_starts(word, "/") &&
           !str_starts(word, "~") && !str_contains(word, "..") && !str_starts(word, ".git/");
}

struct text_list cited_in_text(struct corpus *corpus, const struct visit *by, struct str project,
                               struct str text)
{
    struct text_list found = {0};
    struct str root = cited_root(corpus, by, project), word;
    for (int tried = 0; root.len > 0 && tried < CANDIDATES_MAX && found.count < FOUND_MAX &&
                        next_word(&text, &word);) {
        struct stat info;
        word = relative_to(root, word);
        if (!looks_like_file(word))
            continue;
        tried++;
        if (stat(locate(corpus, root, word), &info) == 0 && S_ISREG(info.st_mode))
            text_list_add(corpus->arena, &found, word);
    }
    return found;
}

void cited_stamp(struct corpus *corpus, const struct visit *by, struct item *item,
                 struct text_list paths)
{
    struct str root = cited_root(corpus, by, item->project);
    struct str folder = cited_root(corpus, NULL, item->project);
    item->files = (struct text_list){0};
    for (size_t i = 0; i < paths.count; i++)
        text_list_add(corpus->arena, &item->files, relative_to(root, paths.items[i]));
    struct str *hashes = arena_alloc(corpus->arena, (item->files.count + 1) * sizeof(*hashes));
    for (size_t i = 0; i < item->files.count; i++) {
        struct str path = item->files.items[i];
        struct str hash = hash_file(corpus, locate(corpus, root, path));
        struct str unmerged =
            str_equal(root, folder) ? STR_EMPTY : hash_file(corpus, locate(corpus, folder, path));
        hashes[i] = str_is(hash, ABSENT) ? STR_EMPTY : hash;
        CORPUS_RUN(corpus, "knowledge/cited#stamp", TEXT_ARG(item->id), TEXT_ARG(path),
                   TEXT_ARG(hashes[i]), TEXT_ARG(unmerged));
    }
    item->hashes = (struct text_list){hashes, item->files.count};
    item->commit = head_of(corpus, root);
    item->verified = corpus->now;
}

void cited_restamp(struct corpus *corpus, const struct visit *by, struct item *item)
{
    struct str text =
        arena_printf(corpus->arena, "%.*s\n%.*s", STR_ARG(item->description), STR_ARG(item->body));
    struct text_list paths = item->files, named = cited_in_text(corpus, by, item->project, text);
    for (size_t i = 0; i < named.count && paths.count < ITEM_LIST_MAX; i++)
        text_list_add(corpus->arena, &paths, named.items[i]);
    cited_stamp(corpus, by, item, paths);
}

void cited_index(struct corpus *corpus, const struct item *item)
{
    struct writer paths = {0};
    write_open(&paths, NULL, '[');
    for (size_t i = 0; i < item->files.count; i++) {
        struct str path = relative_to(STR_EMPTY, item->files.items[i]);
        write_text(&paths, NULL, path);
        CORPUS_RUN(corpus, "knowledge/cited#follow", TEXT_ARG(item->id), TEXT_ARG(path),
                   TEXT_ARG(item->hashes.items[i]));
    }
    write_close(&paths, ']');
    CORPUS_RUN(corpus, "knowledge/cited#keep_only", TEXT_ARG(item->id),
               TEXT_ARG(buf_str(&paths.text)));
    buf_release(&paths.text);
    if (item->files.count > 0)
        cited_refresh(corpus, item->id);
}

/* A row of `item_files`. */
struct citation {
    struct str project, path, hash, unmerged, change, seen;
};

static void check(struct corpus *corpus, struct str id, struct citation *cited, const char *file)
{
    struct stat info = {0};
    struct stamp stamp = stat(file, &info) == 0 ? stamp_of(&info) : (struct stamp){0};
    struct str seen = arena_printf(corpus->arena, "%" PRId64 " %" PRId64 " %" PRId64, stamp.inode,
                                   stamp.size, stamp.modified_ns);
    struct str now = str_equal(seen, cited->seen) ? STR_EMPTY : hash_file(corpus, file);
    if (now.len == 0)
        return;
    bool is_absent = str_is(now, ABSENT);
    if (cited->hash.len == 0 && !is_absent)
        cited->hash = now;
    if (str_equal(now, cited->hash))
        cited->unmerged = STR_EMPTY;
    struct str change = is_absent ? STR("vanished") : STR("changed");
    if (cited->hash.len == 0 || str_equal(now, cited->hash) || str_equal(now, cited->unmerged))
        change = STR_EMPTY;
    bool is_settled = corpus->now_ms - stamp.modified_ns / NS_PER_MS > SETTLED_MS;
    CORPUS_RUN(corpus, "knowledge/cited#note", TEXT_ARG(id), TEXT_ARG(cited->path),
               TEXT_ARG(cited->hash), TEXT_ARG(cited->unmerged), TEXT_ARG(change),
               TEXT_ARG(is_settled ? seen : STR_EMPTY));
    corpus->has_changed |= !str_equal(change, cited->change);
    if (change.len > 0 && cited->change.len == 0)
        event_log(corpus, (struct logged){"flagged", STR_EMPTY, cited->project, id, cited->path});
    cited->change = change;
}

static bool next_citation(struct corpus *corpus, struct str id, struct citation *cited)
{
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/cited#next", TEXT_ARG(id), TEXT_ARG(cited->path));
    if (!db_next(&corpus->db, row))
        return false;
    struct str *const columns[] = {&cited->project,  &cited->path,   &cited->hash,
                                   &cited->unmerged, &cited->change, &cited->seen};
    corpus_columns(corpus, row, 0, columns, COUNT_OF(columns));
    db_finish(row);
    return true;
}

struct str cited_refresh(struct corpus *corpus, struct str id)
{
    struct str changes = STR_EMPTY, root = STR_EMPTY;
    for (struct citation cited = {0}; next_citation(corpus, id, &cited);) {
        if (root.len == 0)
            root = cited_root(corpus, NULL, cited.project);
        const char *file = locate(corpus, root, cited.path);
        if (file)
            check(corpus, id, &cited, file);
        if (cited.change.len > 0)
            changes = arena_printf(corpus->arena, "%s%s%s %s", changes.ptr,
                                   changes.len > 0 ? ", " : "", cited.path.ptr, cited.change.ptr);
    }
    return changes;
}

void cited_write_warning(struct writer *out, struct corpus *corpus, struct str id)
{
    struct str changes = cited_refresh(corpus, id);
    if (changes.len > 0)
        write_text(out, "stale", arena_printf(corpus->arena, "may be stale: %s", changes.ptr));
}

bool cited_refresh_some(struct corpus *corpus, struct str *after)
{
    int64_t deadline_ms = clock_steady_ms() + SLICE_MS;
    while ((*after = CORPUS_TEXT(corpus, "knowledge/cited#next_item", TEXT_ARG(*after))).len > 0) {
        cited_refresh(corpus, *after);
        if (clock_steady_ms() >= deadline_ms)
            return true;
    }
    return false;
}

void cited_see_step(struct corpus *corpus, const struct visit *visit, struct str tool_id)
{
    struct str files = CORPUS_TEXT(corpus, "knowledge/cited#files_of_step",
                                   TEXT_ARG(visit->session), TEXT_ARG(tool_id));
    struct span list = {files.ptr, files.len}, file;
    for (struct span_cursor at = span_elements(list); span_next_element(&at, &file);) {
        struct str absolute = span_text(corpus->arena, file), id = STR_EMPTY;
        struct str path = relative_to(cited_root(corpus, visit, visit->project), absolute);
        for (int i = 0; i < ITEM_LIST_MAX; i++) {
            id = CORPUS_TEXT(corpus, "knowledge/cited#next_citing", TEXT_ARG(path), TEXT_ARG(id),
                             TEXT_ARG(visit->project));
            if (id.len == 0)
                break;
            cited_refresh(corpus, id);
        }
    }
}
