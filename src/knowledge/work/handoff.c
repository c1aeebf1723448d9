/* The tool `handoff`, and the reading of what sessions have left. */
#include "../events.h"
#include "findings.h"
#include "leases.h"
#include "operations.h"

#include <errno.h>

#define PREVIEW_CHARS 400
#define MISHAPS_MAX 50

static void answer_finding(struct errand *errand, struct str session, int64_t most_chars)
{
    struct corpus *corpus = errand->corpus;
    finding_evidence(corpus, session);
    answer_columns(errand, CORPUS_BIND(corpus, "knowledge/work/findings#row", TEXT_ARG(session),
                                       TEXT_ARG(corpus_time(corpus, -SESSION_IDLE_MS)),
                                       INT_ARG(most_chars)));
}

static void answer_preview(struct errand *errand, struct listed finding)
{
    answer_finding(errand, finding.ref, PREVIEW_CHARS);
}

static void answer_mishaps(struct errand *errand, struct str session)
{
    db_write_rows(
        &errand->out, "mishaps", &errand->corpus->db,
        CORPUS_BIND(errand->corpus, "knowledge/work/findings#mishaps", TEXT_ARG(session)));
}

/* A mishap is a sentence, so one text is not split at its commas. */
static struct text_list given_mishaps(struct errand *errand)
{
    const struct arguments *arguments = &errand->arguments;
    if (span_type(argument_json(arguments, "mishaps")) != SPAN_STRING)
        return argument_list(arguments, "mishaps");
    struct str *one = arena_alloc(arguments->arena, sizeof(*one));
    *one = argument_trimmed(arguments, "mishaps");
    return (struct text_list){one, one->len > 0};
}

static void add_mishap(struct corpus *corpus, struct str session, struct str project,
                       struct str text)
{
    struct str item = CORPUS_TEXT(corpus, "knowledge/work/findings#named_memory", TEXT_ARG(project),
                                  TEXT_ARG(text));
    if (CORPUS_RUN(corpus, "knowledge/work/findings#add_mishap", TEXT_ARG(corpus_new_id(corpus)),
                   TEXT_ARG(session), TEXT_ARG(project), TEXT_ARG(corpus->now), TEXT_ARG(item),
                   TEXT_ARG(text)))
        event_log(corpus, (struct logged){"mishap", session, project, item, text});
    corpus->has_changed = true;
}

int run_handoff(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    const struct visit *visit = &errand->visit;
    struct str text = argument_trimmed(&errand->arguments, "findings"), project = STR_EMPTY;
    struct text_list mishaps = given_mishaps(errand);
    bool ends = argument_switch(&errand->arguments, "end");
    bool writes = text.len > 0 || mishaps.count > 0;
    if (!writes && !ends)
        return error_set_code(&errand->err, EINVAL,
                              "nothing to hand off: give 'findings', 'mishaps' or 'end'");
    if (visit->session.len == 0)
        return error_set_code(&errand->err, EINVAL, "a handoff is a session's: give 'session'");
    if (mishaps.count > MISHAPS_MAX)
        return error_set_code(&errand->err, EINVAL, "give at most %d mishaps at once", MISHAPS_MAX);
    if (writes && errand_scope_to_write(errand, &project) < 0)
        return -1;
    if (text.len > 0)
        finding_give(corpus, visit, project, text);
    for (size_t i = 0; i < mishaps.count; i++)
        add_mishap(corpus, visit->session, project, mishaps.items[i]);
    if (ends) {
        leases_end_session(corpus, visit);
        visit_end(corpus, visit);
    }
    answer_preview(errand, (struct listed){visit->session});
    answer_mishaps(errand, visit->session);
    write_bool(&errand->out, "ended", ends);
    return 0;
}

int run_findings(struct errand *errand)
{
    struct db_arg project;
    if (errand_scope_to_list(errand, &project) < 0)
        return -1;
    sqlite3_stmt *rows = CORPUS_BIND(errand->corpus, "knowledge/work/findings#list", project,
                                     TEXT_ARG(argument_trimmed(&errand->arguments, "agent")));
    struct page page = page_asked(errand, rows, KEYS_FALL);
    page_write(errand, "findings", &page, answer_preview);
    return 0;
}

int run_finding(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct str session = STR_EMPTY;
    if (find_one(errand, "knowledge/work/findings#find", "finding", &session) < 0)
        return -1;
    answer_finding(errand, session, INT32_MAX);
    write_span(&errand->out, "evidence", finding_evidence(corpus, session));
    answer_mishaps(errand, session);
    struct str id = CORPUS_TEXT(corpus, "knowledge/work/findings#of_session", TEXT_ARG(session));
    demand_note(corpus, &errand->visit, id, DEMAND_READ, STR_EMPTY);
    return 0;
}
