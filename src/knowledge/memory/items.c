#include "items.h"

#include "../events.h"
#include "../projects.h"
#include "../recall/index.h"
#include "markdown.h"
#include "sources.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define QUOTED_MAX 100
#define TOMBSTONE "> Superseded by [["

const char *const item_kinds[] = {"constraint", "convention", "runbook", "protocol",
                                  "gotcha",     "decision",   "refuted", "reference",
                                  "stage",      NOTE_KIND,    NULL};

bool item_is_note(const struct item *item)
{
    return str_is(item->kind, NOTE_KIND);
}

/* Names that differ only in case are one file on some systems, so they are one name here. */
static struct str path_of_name(struct corpus *corpus, struct str project, struct str name,
                               bool is_note)
{
    struct str path = source_path(corpus, project, name, is_note);
    return str_or(CORPUS_TEXT(corpus, "knowledge/items#path_as_spelt", TEXT_ARG(path)), path);
}

static int read_named(struct corpus *corpus, struct str project, struct str name, struct item *item,
                      struct error *err)
{
    if (file_name_check(name, "name", NULL) < 0 ||
        (project.len > 0 && file_name_check(project, "project", NULL) < 0))
        return error_set_code(err, ENOENT, "no file can have that name");
    int rc = source_read(corpus, path_of_name(corpus, project, name, false), item, err);
    if (rc < 0 && err->code == ENOENT)
        rc = source_read(corpus, path_of_name(corpus, project, name, true), item, err);
    return rc;
}

int item_find(struct corpus *corpus, struct str project, struct str ref, struct item *item,
              struct error *err)
{
    struct error cause = {.code = ENOENT};
    struct str path = CORPUS_TEXT(corpus, "knowledge/items#path_of_id", TEXT_ARG(ref));
    struct str name = ref, folder;
    int rc;
    if (path.len > 0) {
        rc = source_read(corpus, path, item, &cause);
    } else if (str_contains(ref, "/") && str_split(&name, '/', &folder)) {
        rc = read_named(corpus, project_of_name(folder), name, item, &cause);
    } else {
        rc = read_named(corpus, project, name, item, &cause);
        if (rc < 0 && cause.code == ENOENT && project.len > 0)
            rc = read_named(corpus, STR_EMPTY, name, item, &cause);
    }
    if (rc < 0 && cause.code == ENOENT && ref.len >= ID_PREFIX_MIN) {
        path = CORPUS_TEXT(corpus, "knowledge/items#path_of_id_prefix", TEXT_ARG(ref));
        rc = path.len > 0 ? source_read(corpus, path, item, &cause) : -1;
    }
    if (rc == 0)
        return 0;
    if (cause.code != ENOENT)
        return error_set_code(err, cause.code, "%s", cause.message);
    return error_set_code(err, ENOENT, "there is no memory or note '%.*s' in %.*s; try recall",
                          STR_ARG(text_cut(ref, QUOTED_MAX)), STR_ARG(project_name(project)));
}

int item_open(struct corpus *corpus, struct str project, struct str name, struct str kind,
              struct item *item, struct error *err)
{
    if (file_name_check(name, "name", err) < 0 ||
        (project.len > 0 && file_name_check(project, "project", err) < 0))
        return -1;
    struct error cause;
    struct str path = path_of_name(corpus, project, name, str_is(kind, NOTE_KIND));
    if (source_read(corpus, path, item, &cause) == 0)
        return 0;
    if (cause.code != ENOENT)
        return error_set_code(err, cause.code, "%s", cause.message);
    *item = (struct item){corpus_new_id(corpus), arena_copy(corpus->arena, project),
                          arena_copy(corpus->arena, kind), arena_copy(corpus->arena, name)};
    item->created = item->updated = item->valid_from = corpus->now;
    return 0;
}

static int check_unchanged(struct corpus *corpus, const struct item *item, struct error *err)
{
    if (str_equal(source_hash(corpus, source_of(corpus, item)), item->content_hash))
        return 0;
    return error_set_code(err, EBUSY, "'%.*s' has just been changed by hand; read it again",
                          STR_ARG(item->name));
}

/* Nothing is written that would not be read back. */
static int check_text(struct corpus *corpus, const struct item *item, struct str text,
                      struct error *err)
{
    struct item again;
    if (text.len > ITEM_FILE_MAX)
        return error_set_code(err, EINVAL, "it would be larger than 2 MiB; start another");
    if (item->tags.count > ITEM_LIST_MAX || item->files.count > ITEM_LIST_MAX)
        return error_set_code(err, EINVAL, "it would have over 100 tags or files");
    return markdown_read(corpus->arena, text, item_is_note(item), &again, err);
}

static int make_folder_of(struct corpus *corpus, struct str path, struct error *err)
{
    return fs_make_dirs(source_absolute(corpus, path_parent(path)), err);
}

static int write_file(struct corpus *corpus, struct str path, struct str text, struct error *err)
{
    const char *absolute = source_absolute(corpus, path);
    char *target = realpath(absolute, NULL); /* a link stays a link */
    int rc = make_folder_of(corpus, path, err);
    if (rc == 0)
        rc = fs_replace_file(target ? target : absolute, text, err);
    free(target);
    if (rc < 0 && err)
        err->code = EIO;
    return rc;
}

static void log_change(struct corpus *corpus, const struct visit *by, const struct item *item,
                       const char *event)
{
    event_log(corpus, (struct logged){event, by ? by->session : STR_EMPTY, item->project, item->id,
                                      item->name});
}

int item_save(struct corpus *corpus, const struct visit *by, struct item *item, const char *event,
              struct error *err)
{
    struct str path = source_of(corpus, item);
    struct buf text = BUF_INIT;
    markdown_write(&text, item);
    int rc = -1;
    if (check_text(corpus, item, buf_str(&text), err) < 0)
        error_wrap(err, "cannot save '%.*s'", STR_ARG(item->name));
    else if (project_note_write(corpus, item->project, err) == 0 &&
             db_check(&corpus->db, err) == 0 && check_unchanged(corpus, item, err) == 0)
        rc = write_file(corpus, path, buf_str(&text), err);
    buf_release(&text);
    if (rc < 0 || source_read(corpus, path, item, err) < 0)
        return -1;
    log_change(corpus, by, item, event);
    return 0;
}

static int check_state(const struct item *item, bool wants_active, struct error *err)
{
    if (item_is_note(item))
        return error_set_code(err, EINVAL, "'%.*s' is a note, which can only be changed or deleted",
                              STR_ARG(item->name));
    if ((item->invalid_at.len == 0) == wants_active)
        return 0;
    return error_set_code(err, EBUSY, "'%.*s' is %s", STR_ARG(item->name), item_state(item));
}

const char *item_state(const struct item *item)
{
    if (item->invalid_at.len == 0)
        return "active";
    return item->superseded_by.len > 0 ? "superseded" : "archived";
}

int item_archive(struct corpus *corpus, const struct visit *by, struct item *item,
                 struct error *err)
{
    if (check_state(item, true, err) < 0)
        return -1;
    item->invalid_at = corpus->now;
    item->superseded_by = STR_EMPTY;
    return item_save(corpus, by, item, "archived", err);
}

int item_check_supersede(const struct item *item, const struct item *replacement, struct error *err)
{
    if (str_equal(item->id, replacement->id))
        return error_set_code(err, EINVAL, "'%.*s' cannot supersede itself; use a new name",
                              STR_ARG(item->name));
    if (check_state(item, true, err) < 0 || check_state(replacement, true, err) < 0)
        return error_wrap(err, "cannot supersede");
    return 0;
}

int item_supersede(struct corpus *corpus, const struct visit *by, struct item *item,
                   const struct item *replacement, struct error *err)
{
    if (item_check_supersede(item, replacement, err) < 0)
        return -1;
    item->invalid_at = corpus->now;
    item->superseded_by = replacement->id;
    item->body =
        arena_printf(corpus->arena, "%.*s\n\n" TOMBSTONE "%.*s]] on %.*s.", STR_ARG(item->body),
                     STR_ARG(replacement->name), STR_ARG(str_head(corpus->now, CLOCK_DATE_LENGTH)));
    return item_save(corpus, by, item, "superseded", err);
}

int item_restore(struct corpus *corpus, const struct visit *by, struct item *item,
                 struct error *err)
{
    if (check_state(item, false, err) < 0)
        return -1;
    struct str last_line = item->body;
    for (struct str rest = item->body; str_after(rest, "\n", &rest);)
        last_line = rest;
    if (item->superseded_by.len > 0 && str_starts(last_line, TOMBSTONE))
        item->body = body_tidy(corpus->arena, str_head(item->body, item->body.len - last_line.len));
    item->invalid_at = item->superseded_by = STR_EMPTY;
    return item_save(corpus, by, item, "restored", err);
}

/* The folder decides the project, so the item is whole in one place at every moment. */
int item_move(struct corpus *corpus, const struct visit *by, struct item *item, struct str project,
              struct error *err)
{
    struct item there;
    if (project_note_write(corpus, project, err) < 0 || check_unchanged(corpus, item, err) < 0 ||
        item_open(corpus, project, item->name, item->kind, &there, err) < 0)
        return -1;
    if (there.content_hash.len > 0)
        return error_set_code(err, EBUSY, "%.*s already has '%.*s'", STR_ARG(project_name(project)),
                              STR_ARG(there.name));
    /* A file with no id of its own has to have it before its path changes. */
    if (item_save(corpus, by, item, "moved", err) < 0)
        return -1;
    struct str from = source_of(corpus, item), to = source_of(corpus, &there);
    if (make_folder_of(corpus, to, err) < 0)
        return -1;
    if (rename(source_absolute(corpus, from), source_absolute(corpus, to)) < 0)
        return error_errno(err, "cannot move '%s'", source_absolute(corpus, from));
    item->project = there.project;
    int rc = item_save(corpus, by, item, "moved_in", err);
    source_follow(corpus, from, true);
    return rc;
}

int item_delete(struct corpus *corpus, const struct visit *by, const struct item *item,
                struct error *err)
{
    struct str path = source_of(corpus, item);
    if (check_unchanged(corpus, item, err) < 0)
        return -1;
    if (unlink(source_absolute(corpus, path)) < 0)
        return error_errno(err, "cannot delete '%s'", source_absolute(corpus, path));
    item_rows_remove(corpus, item->id);
    source_follow(corpus, path, true);
    search_index_scrub(corpus);
    log_change(corpus, by, item, "deleted");
    return 0;
}
