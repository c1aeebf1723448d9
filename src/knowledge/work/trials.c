/* Experiments. A lab is only the label that some of them share. */
#include "../events.h"
#include "../projects.h"
#include "../recall/index.h"
#include "evidence.h"
#include "operations.h"

#include "tma1/base/text.h"

#include <errno.h>

#define LAB_PREFIX "lab:"
#define LAB_TRIALS_SHOWN 10

static struct str given(const struct errand *errand, const char *name)
{
    return argument_trimmed(&errand->arguments, name);
}

/* The argument as JSON that SQLite takes. */
static struct str given_metrics(struct errand *errand)
{
    struct buf json = BUF_INIT;
    if (argument_is_given(&errand->arguments, "metrics"))
        span_add_compact(&json, argument_json(&errand->arguments, "metrics"), SIZE_MAX);
    struct str kept = arena_copy(errand->corpus->arena, str_or(buf_str(&json), STR("{}")));
    buf_release(&json);
    return kept;
}

static void answer_trial(struct errand *errand, struct listed trial)
{
    answer_columns(errand,
                   CORPUS_BIND(errand->corpus, "knowledge/work/trials#row", TEXT_ARG(trial.ref)));
}

static void answer_lab(struct errand *errand, struct listed lab)
{
    answer_columns(errand, CORPUS_BIND(errand->corpus, "knowledge/work/trials#lab",
                                       TEXT_ARG(lab.project), TEXT_ARG(lab.ref)));
}

static void answer_whole_lab(struct errand *errand, struct listed lab)
{
    struct corpus *corpus = errand->corpus;
    answer_lab(errand, lab);
    sqlite3_stmt *rows = CORPUS_BIND(corpus, "knowledge/work/trials#list", TEXT_ARG(lab.project),
                                     TEXT_ARG(lab.ref), TEXT_ARG(STR_EMPTY), TEXT_ARG(STR("{}")));
    struct page page = page_read(corpus, rows, KEYS_FALL, STR_EMPTY, LAB_TRIALS_SHOWN);
    page_write(errand, "trials", &page, answer_trial);
}

static struct str open_lab_of(struct errand *errand)
{
    return CORPUS_TEXT(errand->corpus, "knowledge/work/trials#open_lab",
                       TEXT_ARG(errand->visit.session));
}

static void open_lab(struct errand *errand, struct listed lab)
{
    if (errand->visit.session.len > 0 && !str_equal(open_lab_of(errand), lab.ref))
        event_log(errand->corpus, (struct logged){"lab_opened", errand->visit.session, lab.project,
                                                  .detail = lab.ref});
}

static void record(struct errand *errand, struct listed lab)
{
    struct corpus *corpus = errand->corpus;
    struct str session = errand->visit.session, id = corpus_new_id(corpus);
    struct str title = given(errand, "title"), outcome = given(errand, "outcome");
    struct str changes = given(errand, "changes"), expected = given(errand, "expected");
    struct str actual = given(errand, "actual");
    struct str since = CORPUS_TEXT(corpus, "knowledge/work/trials#last_at", TEXT_ARG(session));
    struct db_arg evidence =
        session.len > 0 ? TEXT_ARG(evidence_gather(corpus, session, since)) : NULL_ARG;
    CORPUS_RUN(corpus, "knowledge/work/trials#add", TEXT_ARG(id), TEXT_ARG(lab.project),
               TEXT_ARG(lab.ref), TEXT_ARG(session), TEXT_ARG(corpus->now), TEXT_ARG(title),
               TEXT_ARG(outcome), TEXT_ARG(given_metrics(errand)), TEXT_ARG(changes),
               TEXT_ARG(expected), TEXT_ARG(actual), evidence);
    struct str body = arena_printf(corpus->arena, "%.*s\n%.*s\n%.*s", STR_ARG(actual),
                                   STR_ARG(changes), STR_ARG(expected));
    search_index_put(corpus, &(struct searched){id, SEARCHED_TRIAL, lab.project, outcome, title,
                                                str_trim(body), .name = lab.ref});
    event_log(corpus, (struct logged){"trial_recorded", session, lab.project, id, title});
    corpus->has_changed = true;
    answer_trial(errand, (struct listed){id});
}

static int check_trial(struct errand *errand, struct str lab)
{
    static const char *const fields[] = {"changes", "expected", "actual", "outcome", "metrics"};
    struct error *err = &errand->err;
    struct str title = given(errand, "title");
    if (lab.len == 0)
        return error_set_code(err, EINVAL, "give 'lab', a name for this line of experiments");
    for (size_t i = 0; title.len == 0 && i < COUNT_OF(fields); i++) {
        if (argument_is_given(&errand->arguments, fields[i]))
            return error_set_code(err, EINVAL, "a trial needs a 'title'");
    }
    if (text_count(title) > TITLE_MAX_CHARS ||
        text_count(given(errand, "outcome")) > TITLE_MAX_CHARS)
        return error_set_code(err, EINVAL,
                              "'title' and 'outcome' take %d characters; put the rest in 'actual'",
                              TITLE_MAX_CHARS);
    return file_name_check(lab, "lab", err);
}

int run_trial(struct errand *errand)
{
    struct listed lab = {str_or(argument_after(errand, "lab", LAB_PREFIX), open_lab_of(errand))};
    bool records = given(errand, "title").len > 0;
    if (check_trial(errand, lab.ref) < 0 ||
        (records ? errand_scope_to_write : errand_scope_to_read)(errand, &lab.project) < 0)
        return -1;
    open_lab(errand, lab);
    if (records)
        record(errand, lab);
    else
        answer_whole_lab(errand, lab);
    return 0;
}

int run_trials(struct errand *errand)
{
    struct db_arg project;
    if (errand_scope_to_list(errand, &project) < 0)
        return -1;
    sqlite3_stmt *rows =
        CORPUS_BIND(errand->corpus, "knowledge/work/trials#list", project,
                    TEXT_ARG(argument_after(errand, "lab", LAB_PREFIX)),
                    TEXT_ARG(given(errand, "outcome")), TEXT_ARG(given_metrics(errand)));
    struct page page = page_asked(errand, rows, KEYS_FALL);
    page_write(errand, "trials", &page, answer_trial);
    return 0;
}

int run_trial_read(struct errand *errand)
{
    struct str id = STR_EMPTY;
    if (find_one(errand, "knowledge/work/trials#find", "trial", &id) < 0)
        return -1;
    answer_trial(errand, (struct listed){id});
    answer_columns(errand,
                   CORPUS_BIND(errand->corpus, "knowledge/work/trials#details", TEXT_ARG(id)));
    demand_note(errand->corpus, &errand->visit, id, DEMAND_READ, STR_EMPTY);
    return 0;
}

int run_labs(struct errand *errand)
{
    struct db_arg project;
    if (errand_scope_to_list(errand, &project) < 0)
        return -1;
    struct page page = page_asked(
        errand, CORPUS_BIND(errand->corpus, "knowledge/work/trials#list_labs", project), KEYS_FALL);
    page_write(errand, "labs", &page, answer_lab);
    return 0;
}

int run_lab(struct errand *errand)
{
    struct listed lab;
    if (find_labelled(errand, "knowledge/work/trials#lab_project", "lab", &lab) < 0)
        return -1;
    open_lab(errand, lab);
    answer_whole_lab(errand, lab);
    return 0;
}
