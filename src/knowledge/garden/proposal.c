#include "proposal.h"

#include "../events.h"
#include "../projects.h"

#include <errno.h>

const char *const action_names[ACTION_COUNT + 1] = {
    [ACTION_ARCHIVE] = "archive",
    [ACTION_SUPERSEDE] = "supersede",
    [ACTION_VERIFY] = "verify",
    [ACTION_OPEN_TASK] = "open_task",
    [ACTION_WRITE_GOTCHA] = "write_gotcha",
    [ACTION_MERGE_PLAN] = "merge_plan",
    [ACTION_SHIP_PLAN] = "ship_plan",
    [ACTION_ABANDON_PLAN] = "abandon_plan",
};

void propose(struct pass *pass, const struct proposal *proposal)
{
    struct corpus *corpus = pass->corpus;
    if (!project_is_written(corpus, proposal->project))
        return;
    struct str id = STR_EMPTY, status = STR_EMPTY, mark = STR_EMPTY;
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/proposals#of_key", TEXT_ARG(proposal->project),
                    TEXT_ARG(str_of(pass->kind)), TEXT_ARG(proposal->key));
    while (db_next(&corpus->db, row)) {
        id = corpus_column(corpus, row, 0);
        status = corpus_column(corpus, row, 1);
        mark = corpus_column(corpus, row, 2);
    }
    bool is_new = !str_is(status, "pending");
    bool is_settled =
        str_is(status, "hidden") || (id.len > 0 && str_compare(proposal->mark, mark) <= 0);
    if (is_new && (is_settled || pass->room == 0))
        return;
    /* One that was applied stays, so that it can still be undone. */
    if (id.len == 0 || str_is(status, "applied"))
        id = corpus_new_id(corpus);
    CORPUS_RUN(corpus, "knowledge/proposals#put", TEXT_ARG(id), TEXT_ARG(proposal->project),
               TEXT_ARG(str_of(pass->kind)), TEXT_ARG(proposal->key),
               TEXT_ARG(str_of(action_names[proposal->action])), TEXT_ARG(proposal->item),
               TEXT_ARG(proposal->other), TEXT_ARG(proposal->summary), TEXT_ARG(proposal->body),
               TEXT_ARG(proposal->evidence), TEXT_ARG(proposal->mark), TEXT_ARG(corpus->now));
    if (!is_new)
        return;
    pass->room--;
    event_log(corpus,
              (struct logged){"proposed", STR_EMPTY, proposal->project, id, proposal->summary});
    corpus->has_changed = true;
}

void pass_finish(const struct pass *pass)
{
    struct corpus *corpus = pass->corpus;
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/proposals#withdraw_unseen",
                                    TEXT_ARG(str_of(pass->kind)), TEXT_ARG(corpus->now));
    while (db_next(&corpus->db, row)) {
        event_log(corpus, (struct logged){"proposal_withdrawn", STR_EMPTY, db_bytes(row, 1),
                                          db_bytes(row, 0), db_bytes(row, 2)});
        corpus->has_changed = true;
    }
}

int proposal_find(struct corpus *corpus, struct str id, struct proposal *proposal,
                  struct error *err)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/proposals#find", TEXT_ARG(id));
    if (!db_next(&corpus->db, row))
        return error_set_code(err, ENOENT,
                              "no proposal has that id; list the proposals for theirs");
    struct str action;
    *proposal = (struct proposal){0};
    struct str *const columns[] = {
        &proposal->id,   &proposal->project,  &proposal->kind,
        &proposal->key,  &proposal->status,   &action,
        &proposal->item, &proposal->other,    &proposal->summary,
        &proposal->body, &proposal->evidence, &proposal->result,
        &proposal->undo, &proposal->mark,
    };
    corpus_columns(corpus, row, 0, columns, COUNT_OF(columns));
    db_finish(row);
    int place = choice_find(action, action_names, "action", err);
    proposal->action = (enum action)place;
    return place < 0 ? -1 : 0;
}

void proposal_decide(struct corpus *corpus, const struct visit *by, const struct proposal *proposal,
                     const char *status, const char *event)
{
    if (str_is(proposal->status, "applied"))
        CORPUS_RUN(corpus, "knowledge/proposals#drop_successor", TEXT_ARG(proposal->project),
                   TEXT_ARG(proposal->kind), TEXT_ARG(proposal->key));
    CORPUS_RUN(corpus, "knowledge/proposals#decide", TEXT_ARG(proposal->id),
               TEXT_ARG(str_of(status)), TEXT_ARG(corpus->now), TEXT_ARG(proposal->result),
               TEXT_ARG(proposal->undo));
    event_log(corpus, (struct logged){event, by->session, proposal->project, proposal->id,
                                      proposal->summary});
    corpus->has_changed = true;
}
