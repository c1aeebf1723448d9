/* Applying a proposal, and undoing that. */
#include "../memory/cited.h"
#include "../work/plans.h"
#include "../work/tasks.h"
#include "proposal.h"

#include "tma1/base/text.h"

#include <errno.h>

#define TITLE_MAX_BYTES 200
#define GOTCHA_NAME_MAX 60

/* A proposal being applied or undone. */
struct deed {
    struct corpus *corpus;
    const struct visit *by;
    struct proposal proposal;
    struct item item; /* the one that it is about, if any */
    struct span undo; /* what applying wrote to `replaced` */
    struct writer replaced;
    struct error *err;
};

static struct text_list list_of(struct arena *arena, struct span array)
{
    /* Each string takes two bytes at least. */
    struct str *items = arena_alloc(arena, (array.len / 2 + 1) * sizeof(*items));
    size_t count = 0;
    struct span element;
    for (struct span_cursor at = span_elements(array); span_next_element(&at, &element);)
        items[count++] = span_text(arena, element);
    return (struct text_list){items, count};
}

static struct str replaced_text(const struct deed *deed, const char *name)
{
    return span_text(deed->corpus->arena, span_get(deed->undo, name));
}

static int refuse_if_changed(const struct deed *deed)
{
    if (str_compare(deed->item.updated, deed->proposal.mark) <= 0)
        return 0;
    return error_set_code(deed->err, EBUSY, "'%.*s' has changed since this was proposed",
                          STR_ARG(deed->item.name));
}

static int archive(struct deed *deed)
{
    return refuse_if_changed(deed) < 0
               ? -1
               : item_archive(deed->corpus, deed->by, &deed->item, deed->err);
}

static int supersede(struct deed *deed)
{
    struct item replacement;
    if (refuse_if_changed(deed) < 0 || item_find(deed->corpus, deed->proposal.project,
                                                 deed->proposal.other, &replacement, deed->err) < 0)
        return -1;
    return item_supersede(deed->corpus, deed->by, &deed->item, &replacement, deed->err);
}

static int restore(struct deed *deed)
{
    return item_restore(deed->corpus, deed->by, &deed->item, deed->err);
}

static int verify(struct deed *deed)
{
    struct item *item = &deed->item;
    write_texts(&deed->replaced, "files", item->files.items, item->files.count);
    write_texts(&deed->replaced, "hashes", item->hashes.items, item->hashes.count);
    write_text(&deed->replaced, "commit", item->commit);
    write_text(&deed->replaced, "verified", item->verified);
    cited_stamp(deed->corpus, deed->by, item, item->files);
    return item_save(deed->corpus, deed->by, item, "verified", deed->err);
}

static int unverify(struct deed *deed)
{
    struct item *item = &deed->item;
    item->files = list_of(deed->corpus->arena, span_get(deed->undo, "files"));
    item->hashes = list_of(deed->corpus->arena, span_get(deed->undo, "hashes"));
    item->commit = replaced_text(deed, "commit");
    item->verified = replaced_text(deed, "verified");
    if (item_save(deed->corpus, deed->by, item, "edited", deed->err) < 0)
        return -1;
    cited_refresh(deed->corpus, item->id);
    return 0;
}

static int open_task(struct deed *deed)
{
    struct proposal *proposal = &deed->proposal;
    struct task task = {.project = proposal->project,
                        .title = text_cut(proposal->summary, TITLE_MAX_BYTES),
                        .body = proposal->body};
    task_add(deed->corpus, deed->by, &task);
    proposal->result = task.id;
    return 0;
}

static int drop_task(struct deed *deed)
{
    return task_drop(deed->corpus, deed->by, deed->proposal.result, deed->err);
}

/* The key's first words, with hyphens between them. */
static struct str gotcha_name(struct corpus *corpus, struct str key)
{
    struct buf name = BUF_INIT;
    buf_add_cstr(&name, "fix");
    for (struct str word; str_split(&key, ' ', &word) && name.len + word.len < GOTCHA_NAME_MAX;)
        buf_printf(&name, "-%.*s", STR_ARG(word));
    return arena_take(corpus->arena, &name);
}

static int write_gotcha(struct deed *deed)
{
    struct corpus *corpus = deed->corpus;
    struct proposal *proposal = &deed->proposal;
    struct item *item = &deed->item;
    if (item_open(corpus, proposal->project, gotcha_name(corpus, proposal->key), STR("gotcha"),
                  item, deed->err) < 0)
        return -1;
    if (item->content_hash.len > 0)
        return error_set_code(deed->err, EBUSY, "the memory '%.*s' exists; revise it instead",
                              STR_ARG(item->name));
    item->description = text_head(proposal->summary, DESCRIPTION_MAX_CHARS);
    item->body = proposal->body;
    item->updated = corpus->now;
    item_add_tag(corpus, item, STR("created-by:gardener"));
    cited_stamp(corpus, deed->by, item,
                cited_in_text(corpus, deed->by, proposal->project, item->body));
    if (item_save(corpus, deed->by, item, "written", deed->err) < 0)
        return -1;
    proposal->result = item->id;
    write_text(&deed->replaced, "content_hash", item->content_hash);
    return 0;
}

/* One that has been edited since holds somebody's work, so it is only archived. */
static int remove_gotcha(struct deed *deed)
{
    struct item *item = &deed->item;
    if (item_find(deed->corpus, deed->proposal.project, deed->proposal.result, item, deed->err) < 0)
        return -1;
    if (str_equal(item->content_hash, replaced_text(deed, "content_hash")))
        return item_delete(deed->corpus, deed->by, item, deed->err);
    return item_archive(deed->corpus, deed->by, item, deed->err);
}

static int settle_plan(struct deed *deed)
{
    struct item *item = &deed->item;
    enum action action = deed->proposal.action;
    if (refuse_if_changed(deed) < 0)
        return -1;
    struct str status = item_tag_value(item, PLAN_STATUS_TAG);
    if (!str_is(status, "draft") && !str_is(status, "presented"))
        return error_set_code(deed->err, EBUSY, "the plan is now %.*s", STR_ARG(status));
    write_text(&deed->replaced, "status", status);
    write_text(&deed->replaced, "plan", item_tag_value(item, PLAN_TAG));
    status = action == ACTION_SHIP_PLAN ? STR("shipped") : STR("abandoned");
    if (action == ACTION_MERGE_PLAN) {
        status = STR("merged");
        item_set_tag(deed->corpus, item, PLAN_TAG, deed->proposal.other);
    }
    item_set_tag(deed->corpus, item, PLAN_STATUS_TAG, status);
    return item_save(deed->corpus, deed->by, item, "edited", deed->err);
}

static int reopen_plan(struct deed *deed)
{
    item_set_tag(deed->corpus, &deed->item, PLAN_TAG, replaced_text(deed, "plan"));
    item_set_tag(deed->corpus, &deed->item, PLAN_STATUS_TAG, replaced_text(deed, "status"));
    return item_save(deed->corpus, deed->by, &deed->item, "edited", deed->err);
}

static const struct {
    int (*apply)(struct deed *deed);
    int (*undo)(struct deed *deed);
} deeds[ACTION_COUNT] = {
    [ACTION_ARCHIVE] = {archive, restore},
    [ACTION_SUPERSEDE] = {supersede, restore},
    [ACTION_VERIFY] = {verify, unverify},
    [ACTION_OPEN_TASK] = {open_task, drop_task},
    [ACTION_WRITE_GOTCHA] = {write_gotcha, remove_gotcha},
    [ACTION_MERGE_PLAN] = {settle_plan, reopen_plan},
    [ACTION_SHIP_PLAN] = {settle_plan, reopen_plan},
    [ACTION_ABANDON_PLAN] = {settle_plan, reopen_plan},
};

static int find_target(struct deed *deed)
{
    const struct proposal *proposal = &deed->proposal;
    return proposal->item.len > 0
               ? item_find(deed->corpus, proposal->project, proposal->item, &deed->item, deed->err)
               : 0;
}

int proposal_apply(struct corpus *corpus, const struct visit *by, struct proposal *proposal,
                   struct error *err)
{
    struct deed deed = {corpus, by, *proposal, .err = err};
    write_open(&deed.replaced, NULL, '{');
    int rc = find_target(&deed) < 0 ? -1 : deeds[proposal->action].apply(&deed);
    write_close(&deed.replaced, '}');
    proposal->result = deed.proposal.result;
    proposal->undo = arena_take(corpus->arena, &deed.replaced.text);
    return rc;
}

int proposal_undo(struct corpus *corpus, const struct visit *by, const struct proposal *proposal,
                  struct error *err)
{
    struct deed deed = {corpus, by, *proposal, .err = err};
    (void)span_parse(proposal->undo, &deed.undo, NULL);
    return find_target(&deed) < 0 ? -1 : deeds[proposal->action].undo(&deed);
}
