/* What the owner does with projects. */
#include "errand.h"
#include "events.h"
#include "parts.h"
#include "projects.h"

#include "tma1/base/fs.h"

#include <errno.h>

#define PROJECTS_MAX 1000

static int list_projects(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    int64_t limit = argument_limit(&errand->arguments, "limit", PROJECTS_MAX, PROJECTS_MAX);
    db_write_rows(&errand->out, "projects", &corpus->db,
                  CORPUS_BIND(corpus, "knowledge/projects#list", INT_ARG(limit)));
    write_int(&errand->out, "total",
              db_number(&corpus->db, db_bind(&corpus->db, "knowledge/projects#count", NULL, 0)));
    write_text_if_any(&errand->out, "current", errand->visit.project);
    return 0;
}

static int finish_change(struct errand *errand, const char *kind, struct str project,
                         struct str detail)
{
    struct corpus *corpus = errand->corpus;
    event_log(corpus, (struct logged){kind, .project = project, .detail = detail});
    corpus->has_changed = true;
    write_text(&errand->out, "project", project);
    db_write_rows(&errand->out, "paths", &corpus->db,
                  CORPUS_BIND(corpus, "knowledge/projects#paths", TEXT_ARG(project)));
    return 0;
}

static int read_path(struct errand *errand, struct str *path)
{
    *path = argument_text(&errand->arguments, "path");
    while (str_ends(*path, "/"))
        path->len--;
    if (!str_starts(*path, "/"))
        return error_set_code(&errand->err, EINVAL, "'path' must be an absolute path below /");
    *path = arena_copy(errand->corpus->arena, *path);
    return 0;
}

static int read_named_project(struct errand *errand, struct str *project)
{
    *project = project_of_name(argument_trimmed(&errand->arguments, "project"));
    if (project->len == 0)
        return error_set_code(&errand->err, EINVAL, "'project' must name a project");
    return 0;
}

static int map_folder(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct str path, project;
    if (read_path(errand, &path) < 0 || read_named_project(errand, &project) < 0)
        return -1;
    if (!fs_is_folder(path.ptr))
        return error_set_code(&errand->err, EINVAL, "there is no folder '%s'", path.ptr);
    if (project_create(corpus, project, &errand->err) < 0)
        return -1;
    CORPUS_RUN(corpus, "knowledge/projects#map", TEXT_ARG(path), TEXT_ARG(project), INT_ARG(true));
    return finish_change(errand, "project_mapped", project, path);
}

static int unmap_folder(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct str path;
    if (read_path(errand, &path) < 0)
        return -1;
    struct str project = CORPUS_TEXT(corpus, "knowledge/projects#unmap", TEXT_ARG(path));
    if (project.len == 0)
        return error_set_code(&errand->err, ENOENT, "no project has the folder '%s'", path.ptr);
    CORPUS_RUN(corpus, "knowledge/projects#note_unmapped", TEXT_ARG(project));
    return finish_change(errand, "project_unmapped", project, path);
}

static int set_project(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    const struct arguments *arguments = &errand->arguments;
    struct str project, order = argument_trimmed(arguments, "order");
    enum ordering ordering;
    if (read_named_project(errand, &project) < 0 || errand_scope_to_read(errand, &project) < 0)
        return -1;
    if (order.len > 0 && !str_is(order, "default") && !ordering_parse(order, &ordering))
        return error_set_code(&errand->err, EINVAL, "'order' must be auto, on, off or default");
    if (order.len > 0)
        CORPUS_RUN(corpus, "knowledge/projects#set_ordering", TEXT_ARG(project), TEXT_ARG(order));
    if (argument_is_given(arguments, "favorite"))
        CORPUS_RUN(corpus, "knowledge/projects#set_favorite", TEXT_ARG(project),
                   INT_ARG(argument_switch(arguments, "favorite")));
    bool retires = argument_switch(arguments, "retired");
    if (argument_is_given(arguments, "retired"))
        CORPUS_RUN(corpus, "knowledge/projects#set_retired", TEXT_ARG(project),
                   retires ? TEXT_ARG(corpus->now) : NULL_ARG);
    return finish_change(errand, retires ? "project_retired" : "project_changed", project,
                         STR_EMPTY);
}

static const struct operation operations[] = {
    {"projects", list_projects, .parameters = {{"limit", ARGUMENT_NUMBER}}},
    {"project_map", map_folder, .writes = true, .parameters = {{"path", .is_required = true}}},
    {"project_unmap", unmap_folder, .writes = true, .parameters = {{"path", .is_required = true}}},
    {"project_set", set_project, .writes = true,
     .parameters = {{"retired", ARGUMENT_SWITCH}, {"favorite", ARGUMENT_SWITCH}, {"order"}}},
    {NULL},
};

const struct part project_part = {operations};
