/* The owner's approval of a plan, and the check that its notes still fit the code. */
#include "../memory/cited.h"
#include "../projects.h"
#include "history.h"
#include "operations.h"
#include "plans.h"

int run_plan_approve(struct errand *errand)
{
    struct listed plan;
    struct str task;
    if (find_labelled(errand, "knowledge/work/plans#project_of", "plan", &plan) < 0)
        return -1;
    if (plan_approve(errand->corpus, &errand->visit, plan.project, plan.ref, &task, &errand->err) <
        0)
        return -1;
    write_text(&errand->out, "slug", plan.ref);
    write_text(&errand->out, "project", project_name(plan.project));
    write_text(&errand->out, "status", STR("approved"));
    write_text_if_any(&errand->out, "task", task);
    return 0;
}

/* Why nothing can be said of the note, or NULL. */
static const char *cause_of_doubt(struct corpus *corpus, const struct item *note)
{
    if (note->commit.len == 0)
        return "it is not stamped with a commit";
    if (!history_has_commit(corpus, project_folder(corpus, note->project), note->commit))
        return "its commit is gone";
    return NULL;
}

/* Returns whether it is stale. */
static bool check_note(struct errand *errand, struct str id)
{
    struct corpus *corpus = errand->corpus;
    struct writer *out = &errand->out;
    struct item note;
    struct error err;
    const char *doubt = err.message;
    write_text(out, "id", id);
    if (item_find(corpus, STR_EMPTY, id, &note, &err) == 0) {
        write_text(out, "name", note.name);
        write_text(out, "project", project_name(note.project));
        write_text(out, "commit", note.commit);
        doubt = cause_of_doubt(corpus, &note);
    }
    struct str changes = doubt ? STR_EMPTY : cited_refresh(corpus, id);
    const char *verdict = changes.len > 0 ? "STALE" : "FRESH";
    write_text(out, "verdict", str_of(doubt ? "UNKNOWN" : verdict));
    write_text(out, "reason", doubt ? str_of(doubt) : changes);
    return changes.len > 0;
}

int run_plan_check(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct listed plan = {0};
    struct db_arg scope;
    if (errand_scope_to_list(errand, &scope) < 0)
        return -1;
    if (argument_trimmed(&errand->arguments, "ref").len > 0) {
        if (find_labelled(errand, "knowledge/work/plans#project_of", "plan", &plan) < 0)
            return -1;
        scope = TEXT_ARG(plan.project);
    }
    struct str notes = CORPUS_TEXT(corpus, "knowledge/work/plans#to_check", scope,
                                   TEXT_ARG(str_or(plan.ref, STR_EMPTY)));
    struct span_cursor at = span_elements((struct span){notes.ptr, notes.len});
    int64_t stale = 0;
    write_open(&errand->out, "notes", '[');
    for (struct span cells[2]; span_next_array(&at, cells, COUNT_OF(cells));) {
        write_open(&errand->out, NULL, '{');
        write_span(&errand->out, "plan", cells[1]);
        stale += check_note(errand, span_text(corpus->arena, cells[0]));
        write_close(&errand->out, '}');
    }
    write_close(&errand->out, ']');
    write_int(&errand->out, "stale", stale);
    return 0;
}
