/* When a project is indexed, and when that becomes a row. The folder is read once by each run of
 * the daemon, which is cheap; a row is added only if the last day's does not say the same. */
#include "parts.h"

#include "indexer.h"
#include "tma1/base/fs.h"

#include <stdlib.h>

struct index_job {
    struct job job;
    struct sensors *sensors;
    struct str tree;
    struct project_index index;
    struct arena texts;
};

struct hash indexing_hash(const struct project_index *index)
{
    const struct str parts[] = {index->language,   index->build_system, index->test_framework,
                                index->frameworks, index->key_files,    index->top_level_dirs};
    struct hash hash = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash_add(&hash, parts[i]);
    return hash;
}

static void store_index(const struct project *project)
{
    const struct project_index *index = &project->index;
    char *summary = xasprintf("{\"top_level_dirs\":%.*s}", STR_ARG(index->top_level_dirs));
    const struct sql_arg columns[] = {
        SQL_ARG_TEXT("project", path_base(project->place.root)),
        SQL_ARG_TEXT("root", project->place.tree),
        SQL_ARG_TEXT("project_root", project->place.root),
        SQL_ARG_TEXT("tree", project->place.tree),
        SQL_ARG_TEXT("language", index->language),
        SQL_ARG_TEXT("build_system", index->build_system),
        SQL_ARG_TEXT("test_framework", index->test_framework),
        SQL_ARG_TEXT("frameworks", index->frameworks),
        SQL_ARG_TEXT("key_files", index->key_files),
        SQL_ARG_TEXT("module_summary", str_of(summary)),
    };
    ingest_row(project->sensors->ingest, "project_state", index->indexed_ms, STR_EMPTY, columns,
               COUNT_OF(columns));
    free(summary);
}

void indexing_settle(struct project *project)
{
    if (project->is_index_stored || project->index.indexed_ms == 0 || !project->has_history)
        return;
    struct hash hash = indexing_hash(&project->index);
    bool is_same = hash.low == project->stored_index.low && hash.high == project->stored_index.high;
    if (is_same && project->index.indexed_ms - project->stored_index_ms < INDEX_KEPT_MS) {
        project->index.indexed_ms = project->stored_index_ms;
    } else if (project->hooked_ms > 0) {
        store_index(project);
        project->stored_index = hash;
        project->stored_index_ms = project->index.indexed_ms;
    } else {
        return;
    }
    project->is_index_stored = true;
}

static void run_index(struct job *job)
{
    struct index_job *work = CONTAINER_OF(job, struct index_job, job);
    work->index = indexer_read(&work->texts, work->tree.ptr);
}

static void on_indexed(struct job *job)
{
    struct index_job *work = CONTAINER_OF(job, struct index_job, job);
    struct sensors *sensors = work->sensors;
    struct project *project = map_get(&sensors->projects, work->tree);
    if (project) {
        struct arena old_texts = project->index_texts;
        project->index_texts = work->texts;
        work->texts = old_texts;
        project->index = work->index;
        if (project->place.is_project || work->index.build_system.len > 0)
            project->index.indexed_ms = clock_now_ms();
        project->is_indexing = false;
        project->is_index_stored = false;
        indexing_settle(project);
    }
    arena_release(&work->texts);
    free(work);
    waits_check(&sensors->waits);
}

void indexing_refresh(struct project *project, int64_t now_ms)
{
    bool is_fresh = project->index_read_ms > 0 && now_ms - project->index_read_ms < INDEX_KEPT_MS;
    if (is_fresh || project->is_indexing || project->place.is_too_wide ||
        !str_starts(project->place.tree, "/") || project->sensors->is_closing)
        return;
    project->is_indexing = true;
    project->index_read_ms = now_ms;
    struct index_job *work = xmalloc(sizeof(*work));
    *work = (struct index_job){{run_index, on_indexed}, project->sensors};
    work->tree = arena_copy(&work->texts, project->place.tree);
    registry_submit(project->sensors, &work->job);
}
