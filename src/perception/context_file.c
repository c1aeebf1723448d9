/* .tma1-context.md. While one write of a file is under way, only its latest next text is kept. */
#include "block.h"
#include "state.h"

#include "tma1/base/fs.h"
#include "tma1/base/log.h"

#include <stdlib.h>

struct context_file {
    struct job job;
    struct perception *perception;
    char *path;
    struct buf text; /* the worker's */
    struct buf next_text;
    int rc;
    struct error failure;
};

static void write_file(struct job *job)
{
    struct context_file *file = CONTAINER_OF(job, struct context_file, job);
    file->rc = fs_replace_file(file->path, buf_str(&file->text), &file->failure);
}

static void start_writing(struct context_file *file)
{
    file->text = file->next_text;
    file->next_text = BUF_INIT;
    worker_submit(file->perception->writer, &file->job);
}

static void on_written(struct job *job)
{
    struct context_file *file = CONTAINER_OF(job, struct context_file, job);
    struct perception *perception = file->perception;
    if (file->rc < 0 && !perception->has_warned_of_file)
        log_warn("cannot keep the context file", LOG_TEXT("error", file->failure.message));
    perception->has_warned_of_file |= file->rc < 0;
    buf_release(&file->text);
    if (file->next_text.len > 0) {
        start_writing(file);
        return;
    }
    map_remove(&perception->context_files, str_of(file->path));
    free(file->path);
    free(file);
    perception_let_go(perception);
}

void context_file_update(struct perception *perception, const struct scene *scene)
{
    if (!scene->project || !scene->project->is_project)
        return;
    char *path = xasprintf("%.*s/" CONTEXT_FILE, STR_ARG(scene->project->tree));
    struct context_file *file = map_get(&perception->context_files, str_of(path));
    bool is_idle = !file;
    if (is_idle) {
        file = xmalloc(sizeof(*file));
        *file = (struct context_file){{write_file, on_written}, perception, xstrdup(path)};
        map_put(&perception->context_files, str_of(path), file);
        perception_hold(perception);
    }
    free(path);
    struct findings findings = {0};
    rules_run(scene, &findings);
    buf_clear(&file->next_text);
    block_add_markdown(&file->next_text, scene, &findings);
    arena_release(&findings.arena);
    if (!perception->writer)
        perception->writer = worker_new(perception->loop);
    if (is_idle)
        start_writing(file);
}
