#include "visit.h"

#include "events.h"
#include "parts.h"
#include "projects.h"

/* A session stays with the project that it began in, wherever its shell goes. */
static bool load(struct corpus *corpus, struct visit *visit)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/sessions#find", TEXT_ARG(visit->session));
    if (!db_next(&corpus->db, row))
        return false;
    visit->agent = str_or(corpus_column(corpus, row, 0), visit->agent);
    visit->cwd = str_or(corpus_column(corpus, row, 1), visit->cwd);
    visit->project = corpus_column(corpus, row, 2);
    visit->model = corpus_column(corpus, row, 3);
    visit->context_since = corpus_column(corpus, row, 4);
    db_finish(row);
    return true;
}

void visit_find(struct corpus *corpus, struct visit *visit)
{
    if (!load(corpus, visit)) {
        visit->context_since = corpus->now;
        visit->cwd =
            str_or(CORPUS_TEXT(corpus, "knowledge/sessions#first_folder", TEXT_ARG(visit->session)),
                   visit->cwd);
    }
    struct whereabouts place = project_locate(corpus, visit->cwd);
    visit->project = str_or(visit->project, place.project);
    visit->repository = place.repository;
    visit->tree = place.tree;
    visit->is_written = visit->project.len > 0 && project_is_written(corpus, visit->project);
}

void visit_keep(struct corpus *corpus, const struct visit *visit)
{
    if (visit->session.len > 0)
        CORPUS_RUN(corpus, "knowledge/sessions#note", TEXT_ARG(visit->session),
                   TEXT_ARG(visit->agent), TEXT_ARG(visit->cwd), TEXT_ARG(visit->project),
                   TEXT_ARG(corpus->now));
}

void visit_end(struct corpus *corpus, const struct visit *visit)
{
    if (!CORPUS_RUN(corpus, "knowledge/sessions#end", TEXT_ARG(visit->session),
                    TEXT_ARG(corpus->now)))
        return;
    event_log(corpus, (struct logged){"session_ended", visit->session, visit->project});
    for (const struct part *const *part = parts; *part; part++) {
        if ((*part)->end_session)
            (*part)->end_session(corpus, visit);
    }
    corpus->has_changed = true;
}
