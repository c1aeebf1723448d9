#include "tma1/ingest/sources.h"

#include "pump_state.h"
#include "turns.h"

#include "tma1/base/clock.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct survey {
    struct job job;
    const struct roots *roots;
    const struct files *files;
    struct arena arena;
    struct source *sources;
    size_t count;
    sources_done done;
    void *arg;
};

static void add_places(struct survey *survey, const struct agent *agent, struct source *source)
{
    const struct roots *roots = survey->roots;
    struct source_place *places = arena_alloc(&survey->arena, roots->count * sizeof(*places));
    for (size_t i = 0; i < roots->count; i++) {
        const char *path = roots->items[i].path;
        if (roots->items[i].agent == agent)
            places[source->place_count++] = (struct source_place){path, access(path, F_OK) == 0};
    }
    source->places = places;
}

static void count_file(struct source *source, struct stamp stamp)
{
    source->files++;
    if (stamp.modified_ns / NS_PER_MS > source->newest_ms)
        source->newest_ms = stamp.modified_ns / NS_PER_MS;
}

static void add_files(struct survey *survey, const struct agent *agent, struct source *source)
{
    const struct shelved *shelved;
    for (size_t at = 0; (shelved = shelf_next(&survey->files->shelf, &at));) {
        if (shelved->agent == agent)
            count_file(source, shelved->stamp);
    }
    const struct file *file, *troubled = NULL;
    for (size_t at = 0; (file = map_next(&survey->files->by_path, &at, NULL));) {
        if (file->agent != agent)
            continue;
        count_file(source, file->stamp);
        source->files_pending +=
            file->passes[PASS_NUMBERS].is_waiting || file->passes[PASS_TEXT].is_waiting;
        source->skipped_lines += file->skipped_lines;
        source->problem_files += file->problem != NULL;
        if (file->problem && (!troubled || strcmp(file->path, troubled->path) < 0))
            troubled = file;
    }
    source->problem = arena_copy(&survey->arena, str_of(troubled ? troubled->problem : "")).ptr;
}

static void run_survey(struct job *job)
{
    struct survey *survey = CONTAINER_OF(job, struct survey, job);
    size_t capacity = 0;
    const struct agent *agent;
    for (size_t i = 0; (agent = agent_at(i)); i++) {
        if (!agent->roots)
            continue;
        survey->sources =
            xgrow(survey->sources, &capacity, survey->count + 1, sizeof(*survey->sources));
        struct source *source = &survey->sources[survey->count++];
        *source = (struct source){.agent = agent->name};
        add_places(survey, agent, source);
        add_files(survey, agent, source);
    }
}

static void on_surveyed(struct job *job)
{
    struct survey *survey = CONTAINER_OF(job, struct survey, job);
    survey->done(survey->sources, survey->count, survey->arg);
    arena_release(&survey->arena);
    free(survey->sources);
    free(survey);
}

static struct survey *survey_new(const struct roots *roots, const struct files *files,
                                 sources_done done, void *arg)
{
    struct survey *survey = xmalloc(sizeof(*survey));
    *survey = (struct survey){{run_survey, on_surveyed}, roots, files, .done = done, .arg = arg};
    return survey;
}

void ingest_sources(struct ingest *ingest, sources_done done, void *arg)
{
    struct survey *survey = survey_new(&ingest->roots, &ingest->pump->files, done, arg);
    worker_submit(ingest->worker, &survey->job);
}

void sources_survey(const struct config *config, sources_done done, void *arg)
{
    char *path = config_path(config, LEDGER_FILE);
    struct error unread; /* the files are found without it */
    struct merger merger = {.ledger = ledger_open_to_read(path, &unread)};
    struct files files = {.merger = &merger};
    struct roots roots = roots_find(config->home);
    struct watch_wishes wishes = {0};
    struct buf warning = BUF_INIT;
    if (merger.ledger)
        files_load(&files);
    scan_all(&(struct scan){&roots, &files, &wishes, &warning});

    struct survey *survey = survey_new(&roots, &files, done, arg);
    run_survey(&survey->job);
    on_surveyed(&survey->job);

    buf_release(&warning);
    watch_wishes_release(&wishes);
    files_release(&files);
    roots_release(&roots);
    ledger_close(merger.ledger);
    free(path);
}

void sources_add_places(struct buf *out, const char *home)
{
    struct roots roots = roots_find(home);
    for (size_t i = 0; i < roots.count; i++) {
        if (access(roots.items[i].path, F_OK) == 0)
            buf_printf(out, "%s\n", roots.items[i].path);
    }
    roots_release(&roots);
}
