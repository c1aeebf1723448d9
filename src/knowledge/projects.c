#include "projects.h"

#include "events.h"
#include "visit.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"
#include "tma1/sensors/place.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

/* What a file system takes, less room for ".md" and the suffix of a file being replaced. */
#define FILE_NAME_MAX 230
#define QUOTED_MAX 80
#define FORBIDDEN_CHARACTERS "/\\<>:\"|?*"

static bool is_forbidden(char c)
{
    return (unsigned char)c < ' ' || c == '\x7F' || strchr(FORBIDDEN_CHARACTERS, c);
}

static bool is_device_name(struct str name)
{
    struct str stem = STR_EMPTY;
    str_split(&name, '.', &stem);
    struct str start = str_head(stem, 3);
    if (stem.len == 4 && isdigit((unsigned char)stem.ptr[3]))
        return str_is_nocase(start, "com") || str_is_nocase(start, "lpt");
    return str_is_nocase(stem, "con") || str_is_nocase(stem, "prn") || str_is_nocase(stem, "aux") ||
           str_is_nocase(stem, "nul");
}

static const char *file_name_fault(struct str name)
{
    if (name.len == 0)
        return "it is empty";
    if (name.len > FILE_NAME_MAX)
        return "it is longer than 230 bytes";
    for (size_t i = 0; i < name.len; i++) {
        if (is_forbidden(name.ptr[i]))
            return "it holds a control character or one of " FORBIDDEN_CHARACTERS;
    }
    if (str_contains(name, "..") || str_starts(name, ".") || str_ends(name, "."))
        return "it holds '..', or starts or ends with a dot";
    return is_device_name(name) ? "it is the name of a device" : NULL;
}

int file_name_check(struct str name, const char *what, struct error *err)
{
    const char *fault = file_name_fault(name);
    if (!fault)
        return 0;
    return error_set_code(err, EINVAL, "cannot use '%.*s' as a %s: %s",
                          STR_ARG(text_cut(name, QUOTED_MAX)), what, fault);
}

struct str project_of_name(struct str name)
{
    bool is_global = str_is_nocase(name, GLOBAL_PROJECT) || str_is_nocase(name, GLOBAL_FOLDER);
    return is_global ? STR_EMPTY : name;
}

struct str project_name(struct str project)
{
    return str_or(project, STR(GLOBAL_PROJECT));
}

static struct str slug_of(struct corpus *corpus, struct str repository)
{
    struct str base = text_cut(path_base(repository), FILE_NAME_MAX / 2);
    struct buf slug = BUF_INIT;
    for (size_t i = 0; i < base.len; i++) {
        bool is_bad_dot =
            base.ptr[i] == '.' && (i == 0 || i + 1 == base.len || base.ptr[i + 1] == '.');
        buf_add_char(&slug, (char)(is_forbidden(base.ptr[i]) || is_bad_dot ? '-' : base.ptr[i]));
    }
    bool is_usable = !file_name_fault(buf_str(&slug)) && project_of_name(buf_str(&slug)).len > 0;
    struct str kept =
        arena_printf(corpus->arena, "%s%s", is_usable ? "" : "repo-", buf_cstr(&slug));
    buf_release(&slug);
    return kept;
}

struct str project_folder(struct corpus *corpus, struct str project)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/projects#paths", TEXT_ARG(project));
    while (db_next(&corpus->db, row)) {
        struct str path = corpus_column(corpus, row, 0);
        if (access(path.ptr, F_OK) == 0) {
            db_finish(row);
            return path;
        }
    }
    return STR_EMPTY;
}

static void map_repository(struct corpus *corpus, struct str repository, struct str project)
{
    CORPUS_RUN(corpus, "knowledge/projects#create", TEXT_ARG(project), TEXT_ARG(corpus->now));
    CORPUS_RUN(corpus, "knowledge/projects#map", TEXT_ARG(repository), TEXT_ARG(project),
               INT_ARG(false));
    event_log(corpus, (struct logged){"project_mapped", .project = project, .detail = repository});
    corpus->has_changed = true;
}

static struct str adopt(struct corpus *corpus, struct str repository)
{
    struct str project = slug_of(corpus, repository);
    if (!CORPUS_RUN(corpus, "knowledge/projects#adoptable", TEXT_ARG(project)) ||
        project_folder(corpus, project).len > 0)
        return STR_EMPTY;
    map_repository(corpus, repository, project);
    return project;
}

struct whereabouts project_locate(struct corpus *corpus, struct str folder)
{
    struct whereabouts found = {STR_EMPTY, STR_EMPTY, STR_EMPTY};
    if (!str_starts(folder, "/"))
        return found;
    struct place place = place_find(corpus->arena, folder, str_of(corpus->home));
    struct str in_main = folder;
    if (place.is_project &&
        access(arena_printf(corpus->arena, "%s/.git", place.tree.ptr).ptr, F_OK) == 0) {
        found.repository = place.root;
        found.tree = place.tree;
        struct str below =
            path_within(folder, place.tree) ? str_skip(folder, place.tree.len) : STR_EMPTY;
        in_main = arena_printf(corpus->arena, "%s%.*s", place.root.ptr, STR_ARG(below));
    }
    found.project = CORPUS_TEXT(corpus, "knowledge/projects#of_folder", TEXT_ARG(folder),
                                TEXT_ARG(in_main), TEXT_ARG(found.repository));
    if (found.project.len == 0 && found.repository.len > 0)
        found.project = adopt(corpus, found.repository);
    return found;
}

struct str project_register(struct corpus *corpus, struct str repository)
{
    struct str base = slug_of(corpus, repository), project = base;
    for (int number = 2; CORPUS_RUN(corpus, "knowledge/projects#taken", TEXT_ARG(project));
         number++)
        project = arena_printf(corpus->arena, "%s-%d", base.ptr, number);
    map_repository(corpus, repository, project);
    return project;
}

bool project_exists(struct corpus *corpus, struct str project)
{
    return CORPUS_RUN(corpus, "knowledge/projects#exists", TEXT_ARG(project));
}

bool project_is_written(struct corpus *corpus, struct str project)
{
    return CORPUS_RUN(corpus, "knowledge/projects#is_written", TEXT_ARG(project));
}

int project_create(struct corpus *corpus, struct str project, struct error *err)
{
    if (project.len > 0 && file_name_check(project, "project", err) < 0)
        return -1;
    /* On some file systems the two would be one folder. */
    struct str twin = CORPUS_TEXT(corpus, "knowledge/projects#taken", TEXT_ARG(project));
    if (twin.len > 0 && !project_exists(corpus, project))
        return error_set_code(err, EINVAL, "the project is spelt '%s'", twin.ptr);
    CORPUS_RUN(corpus, "knowledge/projects#create", TEXT_ARG(project), TEXT_ARG(corpus->now));
    return 0;
}

int project_note_write(struct corpus *corpus, struct str project, struct error *err)
{
    if (project_create(corpus, project, err) < 0)
        return -1;
    CORPUS_RUN(corpus, "knowledge/projects#note_write", TEXT_ARG(project), TEXT_ARG(corpus->now));
    corpus->has_changed = true;
    return 0;
}

struct str project_only_recent(struct corpus *corpus)
{
    return CORPUS_TEXT(corpus, "knowledge/projects#only_recent",
                       TEXT_ARG(corpus_time(corpus, -SESSION_IDLE_MS)));
}

int project_refuse(struct corpus *corpus, int code, const char *cause, struct error *err)
{
    struct str known =
        corpus_text(corpus, db_bind(&corpus->db, "knowledge/projects#names", NULL, 0));
    return error_set_code(err, code, "%s; the known ones are %.*s%s" GLOBAL_PROJECT, cause,
                          STR_ARG(known), known.len > 0 ? " and " : "");
}
