#include "plans.h"

#include "../events.h"
#include "../memory/items.h"
#include "operations.h"
#include "tasks.h"

#include "tma1/base/text.h"

#include <errno.h>

const char *const plan_statuses[] = {"draft",   "presented", "approved", "abandoned",
                                     "shipped", "merged",    NULL};

struct str plan_status(struct corpus *corpus, struct str project, struct str slug)
{
    return CORPUS_TEXT(corpus, "knowledge/work/plans#status", TEXT_ARG(project), TEXT_ARG(slug));
}

struct str plan_title(struct corpus *corpus, struct str project, struct str slug)
{
    return str_or(
        CORPUS_TEXT(corpus, "knowledge/work/plans#title", TEXT_ARG(project), TEXT_ARG(slug)), slug);
}

int plan_set_status(struct corpus *corpus, const struct visit *by, struct str project,
                    struct str slug, struct str status, struct error *err)
{
    int place = choice_find(status, plan_statuses, "status", err);
    if (place < 0)
        return -1;
    struct str name = str_of(plan_statuses[place]);
    const char *event = arena_printf(corpus->arena, "plan_%s", name.ptr).ptr;
    struct str ids = CORPUS_TEXT(corpus, "knowledge/work/plans#status_bearers", TEXT_ARG(project),
                                 TEXT_ARG(slug));
    struct span_cursor at = span_elements((struct span){ids.ptr, ids.len});
    size_t count = 0;
    for (struct span id; span_next_element(&at, &id); count++) {
        struct item note;
        if (item_find(corpus, project, span_text(corpus->arena, id), &note, err) < 0)
            return -1;
        if (str_equal(item_tag_value(&note, PLAN_STATUS_TAG), name))
            continue;
        item_set_tag(corpus, &note, PLAN_STATUS_TAG, name);
        if (item_save(corpus, by, &note, event, err) < 0)
            return -1;
    }
    if (count == 0)
        return error_set_code(err, ENOENT,
                              "the plan '%.*s' has no note to bear a status; write one with the "
                              "tag 'plan:%.*s'",
                              STR_ARG(slug), STR_ARG(slug));
    return 0;
}

static struct str open_tracking_task(struct corpus *corpus, const struct visit *by,
                                     struct str project, struct str slug)
{
    struct str title =
        arena_printf(corpus->arena, "Carry out: %.*s", STR_ARG(plan_title(corpus, project, slug)));
    struct task task = {
        .project = project,
        .plan = slug,
        .title = text_head(title, TITLE_MAX_CHARS),
        .body = arena_printf(corpus->arena,
                             "The plan was approved. Read " PLAN_TAG
                             "%.*s, and mark this task done when it is carried out.",
                             STR_ARG(slug)),
    };
    task_add(corpus, by, &task);
    event_log(corpus, (struct logged){"plan_tracked", by ? by->session : STR_EMPTY, project,
                                      task.id, slug});
    return task.id;
}

int plan_approve(struct corpus *corpus, const struct visit *by, struct str project, struct str slug,
                 struct str *task, struct error *err)
{
    *task = CORPUS_TEXT(corpus, "knowledge/work/plans#tracking_task", TEXT_ARG(project),
                        TEXT_ARG(slug));
    if (plan_set_status(corpus, by, project, slug, STR("approved"), err) < 0)
        return -1;
    if (task->len == 0 && feature_is_on(&corpus->settings, FEATURE_PLAN_TASK))
        *task = open_tracking_task(corpus, by, project, slug);
    return 0;
}
