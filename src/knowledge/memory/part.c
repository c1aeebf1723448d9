#include "../parts.h"
#include "cited.h"
#include "operations.h"
#include "reconcile.h"

static int change_state(struct errand *errand,
                        int (*change)(struct corpus *corpus, const struct visit *by,
                                      struct item *item, struct error *err))
{
    struct item item;
    if (errand_find_item(errand, &item) < 0 ||
        change(errand->corpus, &errand->visit, &item, &errand->err) < 0)
        return -1;
    errand_write_saved(errand, &item);
    return 0;
}

static int archive(struct errand *errand)
{
    return reconcile_defers(errand, archive) ? 0 : change_state(errand, item_archive);
}

static int unarchive(struct errand *errand)
{
    return reconcile_defers(errand, unarchive) ? 0 : change_state(errand, item_restore);
}

static int star(struct errand *errand)
{
    const struct arguments *arguments = &errand->arguments;
    struct item item;
    if (reconcile_defers(errand, star))
        return 0;
    if (errand_find_item(errand, &item) < 0)
        return -1;
    item.favorite =
        !argument_is_given(arguments, "favorite") || argument_switch(arguments, "favorite");
    if (item_save(errand->corpus, &errand->visit, &item, item.favorite ? "starred" : "unstarred",
                  &errand->err) < 0)
        return -1;
    errand_write_saved(errand, &item);
    return 0;
}

#define REF \
    { \
        "ref", ARGUMENT_TEXT, "id or name", true \
    }
#define LISTING \
    { \
        {"kind"}, {"tag"}, {"state"}, {"limit", ARGUMENT_NUMBER}, \
        { \
            "cursor" \
        } \
    }

static const struct operation operations[] = {
    {"remember", memory_remember, .writes = true,
     .tool = "Save one thing a future session should know, or a note to find later. An existing "
             "name is rewritten.",
     .parameters =
         {
             {"name", ARGUMENT_TEXT, "kebab-case", true},
             {"kind", ARGUMENT_TEXT,
              "constraint (binds every task), convention, runbook, protocol, gotcha, decision, "
              "refuted, reference, stage (awaited) or note",
              true},
             {"description", ARGUMENT_TEXT, "the one line that briefings show"},
             {"body"},
             {"tags", ARGUMENT_LIST},
             {"files", ARGUMENT_LIST, "flagged when these change"},
             {"plan"},
             {"supersedes", ARGUMENT_TEXT, "a memory no longer true"},
         }},
    {"revise", memory_revise, .writes = true,
     .tool = "Change a memory or note whose claim still holds. Delete only what was never true.",
     .parameters =
         {
             REF,
             {"edits", ARGUMENT_OBJECTS, "{old_string,new_string,replace_all}"},
             {"append"},
             {"set", ARGUMENT_OBJECT, "description, title, kind, project, files, favorite"},
             {"tags_add", ARGUMENT_LIST},
             {"tags_remove", ARGUMENT_LIST},
             {"verified", ARGUMENT_SWITCH, "still true of its files"},
             {"delete", ARGUMENT_SWITCH},
             {"expect_hash"},
         }},
    {"item", memory_show, .parameters = {REF}},
    {"memories", memory_list_memories, .parameters = LISTING},
    {"notes", memory_list_notes, .parameters = LISTING},
    {"archive", archive, .writes = true, .parameters = {REF}},
    {"unarchive", unarchive, .writes = true, .parameters = {REF}},
    {"star", star, .writes = true, .parameters = {REF, {"favorite", ARGUMENT_SWITCH}}},
    {"index_problems", memory_list_problems},
    {NULL},
};

const struct part memory_part = {
    .operations = operations,
    .open = reconcile_open,
    .see_step = cited_see_step,
    .release = reconcile_release,
    .start = memory_watch_start,
    .changed = memory_watch_resume,
    .stop = memory_watch_stop,
};
