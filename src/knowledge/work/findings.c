#include "findings.h"

#include "../events.h"
#include "../recall/index.h"
#include "evidence.h"

#include "tma1/base/text.h"
#include "tma1/perception/check.h"
#include "tma1/perception/quote.h"

#define HARVEST_MAX_CHARS 2000
#define TITLE_BYTES 80

struct finding {
    struct str id; /* empty when there is none */
    struct str body;
    bool is_given;
};

static struct finding finding_of(struct corpus *corpus, struct str session)
{
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/work/findings#of_session", TEXT_ARG(session));
    if (!db_next(&corpus->db, row))
        return (struct finding){0};
    struct finding finding = {corpus_column(corpus, row, 0), corpus_column(corpus, row, 1),
                              sqlite3_column_int(row, 2) == 0};
    db_finish(row);
    return finding;
}

static void store(struct corpus *corpus, struct str session, struct str project,
                  struct finding *finding, struct str at)
{
    if (finding->id.len == 0)
        finding->id = corpus_new_id(corpus);
    CORPUS_RUN(corpus, "knowledge/work/findings#put", TEXT_ARG(finding->id), TEXT_ARG(session),
               TEXT_ARG(project), TEXT_ARG(at), INT_ARG(!finding->is_given),
               TEXT_ARG(finding->body));
    corpus->has_changed = true;
    if (finding->body.len == 0)
        return;
    struct str title = str_of(quote_line(corpus->arena, finding->body, TITLE_BYTES));
    struct str source = finding->is_given ? STR("given") : STR("harvested");
    search_index_put(corpus, &(struct searched){finding->id, SEARCHED_FINDING, project, source,
                                                title, finding->body});
    event_log(corpus, (struct logged){finding->is_given ? "finding_given" : "finding_harvested",
                                      session, project, finding->id});
}

void finding_give(struct corpus *corpus, const struct visit *visit, struct str project,
                  struct str text)
{
    struct finding finding = finding_of(corpus, visit->session);
    struct str given = arena_copy(corpus->arena, text);
    if (!finding.is_given || str_contains(given, finding.body.ptr))
        finding.body = given;
    else if (!str_starts(finding.body, arena_printf(corpus->arena, "%s\n\n", given.ptr).ptr))
        finding.body = arena_printf(corpus->arena, "%s\n\n%s", given.ptr, finding.body.ptr);
    finding.is_given = true;
    store(corpus, visit->session, project, &finding, corpus->now);
}

struct span finding_evidence(struct corpus *corpus, struct str session)
{
    struct str json;
    if (!db_load_bytes(&corpus->db,
                       CORPUS_BIND(corpus, "knowledge/work/findings#evidence", TEXT_ARG(session)),
                       corpus->arena, &json))
        return (struct span){0};
    if (json.len == 0) {
        json = evidence_gather(corpus, session, STR_EMPTY);
        CORPUS_RUN(corpus, "knowledge/work/findings#set_evidence", TEXT_ARG(session),
                   TEXT_ARG(json));
    }
    return (struct span){json.ptr, json.len};
}

void findings_catch_up(struct corpus *corpus)
{
    struct str session;
    while (db_load_bytes(&corpus->db,
                         db_bind(&corpus->db, "knowledge/work/findings#behind", NULL, 0),
                         corpus->arena, &session))
        finding_evidence(corpus, session);
}

static void harvest(struct corpus *corpus, const struct visit *visit, struct str message)
{
    struct finding finding = finding_of(corpus, visit->session);
    if (finding.is_given || message.len == 0)
        return;
    finding.body = message;
    if (text_count(message) > HARVEST_MAX_CHARS)
        finding.body = arena_printf(corpus->arena, "%.*s…",
                                    STR_ARG(text_head(message, HARVEST_MAX_CHARS - 1)));
    store(corpus, visit->session, visit->project, &finding, corpus->now);
}

void findings_see_hook(struct corpus *corpus, const struct seen_hook *hook)
{
    if (!hook->visit->is_written || hook->agent_id.len > 0 || !str_is(hook->type, "Stop"))
        return;
    struct span message = span_get(hook->payload, "last_assistant_message");
    harvest(corpus, hook->visit, str_trim(span_text(corpus->arena, message)));
    finding_evidence(corpus, hook->visit->session);
}

void findings_see_step(struct corpus *corpus, const struct visit *visit, struct str tool_id)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/work/findings#work_done",
                                    TEXT_ARG(visit->session), TEXT_ARG(tool_id));
    if (!db_next(&corpus->db, row))
        return;
    struct check check;
    bool is_notable = sqlite3_column_int(row, 0) != 0 ||
                      (check_parse(corpus->arena, db_bytes(row, 1), db_bytes(row, 2), &check) &&
                       check.kind == CHECK_TEST);
    struct str at = corpus_column(corpus, row, 3);
    db_finish(row);
    bool exists = CORPUS_RUN(corpus, "knowledge/work/findings#fall_behind",
                             TEXT_ARG(visit->session), TEXT_ARG(at));
    if (!exists && is_notable && visit->is_written)
        store(corpus, visit->session, visit->project, &(struct finding){0}, at);
}
