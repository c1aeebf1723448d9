/* A question from a route: the view in memory, with what the store holds laid over it. */
#include "parts.h"

#include <stdlib.h>

/* Together they stay within the time that an MCP tool has. */
#define READY_LIMIT_MS (4 * MS_PER_SECOND)
#define READ_LIMIT_MS (4 * MS_PER_SECOND)

struct asking {
    struct wait wait;
    struct sensors *sensors;
    char *cwd;
    char *tag;
    int64_t since_ms;
    struct history_read *read; /* while it is in flight */
    struct changes changes;
    struct error problem;
    project_answer answer;
    void *arg;
};

static bool has_read(struct wait *wait)
{
    return !CONTAINER_OF(wait, struct asking, wait)->read;
}

static void answer_now(struct wait *wait)
{
    struct asking *asking = CONTAINER_OF(wait, struct asking, wait);
    if (asking->read)
        error_set(&asking->problem, "the store did not answer in time");
    history_cancel(asking->read);
    int64_t now_ms = clock_now_ms();
    struct project *project = registry_find(asking->sensors, str_of(asking->cwd), now_ms);
    struct project_view view = {0};
    if (project)
        view = project_view_of(project, str_of(asking->tag), now_ms);
    for (size_t i = 0; i < view.change_count; i++)
        changes_add(&asking->changes, &view.changes[i]);
    view.changes = asking->changes.items;
    view.change_count = asking->changes.count;
    asking->answer(project ? &view : NULL, str_of(asking->problem.message), asking->arg);
    changes_release(&asking->changes);
    free(asking->cwd);
    free(asking->tag);
    free(asking);
}

static void on_read(const struct error *problem, void *arg)
{
    struct asking *asking = arg;
    asking->read = NULL;
    if (problem)
        asking->problem = *problem;
    waits_check(&asking->sensors->waits);
}

static void on_ready(void *arg)
{
    struct asking *asking = arg;
    struct sensors *sensors = asking->sensors;
    struct project *project = registry_find(sensors, str_of(asking->cwd), clock_now_ms());
    bool is_in_memory = project && project->has_history && project->is_history_whole &&
                        clock_now_ms() - asking->since_ms < CHANGES_KEPT_MS;
    if (project && !is_in_memory)
        asking->read = history_read(project, asking->since_ms, &asking->changes, on_read, asking);
    waits_add(&sensors->waits, &asking->wait, READ_LIMIT_MS);
}

void sensors_ask(struct sensors *sensors, const struct project_question *question,
                 project_answer answer, void *arg)
{
    struct asking *asking = xmalloc(sizeof(*asking));
    *asking = (struct asking){
        .wait = {has_read, answer_now},
        .sensors = sensors,
        .cwd = str_dup(question->cwd),
        .tag = str_dup(question->tag),
        .since_ms = question->since_ms,
        .answer = answer,
        .arg = arg,
    };
    sensors_await(sensors, question->cwd, READY_LIMIT_MS, on_ready, asking);
}
