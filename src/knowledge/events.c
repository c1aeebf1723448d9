#include "events.h"

#include <math.h>

#define HALF_LIFE_MS (14 * MS_PER_DAY)
#define RAW_OF_HALF_UTILITY 4.0

static const struct {
    const char *kind;
    double weight;
} demands[] = {
    [DEMAND_READ] = {"read", 3},
    [DEMAND_HIT] = {"hit", 1.5},
    [DEMAND_MATCHED] = {"matched", 1},
};

void event_log(struct corpus *corpus, struct logged event)
{
    /* Its detail is a prompt or an error, where others' are what a tool was given or answered. */
    if (corpus->privacy->omits_text && str_is(str_of(event.kind), demands[DEMAND_MATCHED].kind))
        event.detail = STR_EMPTY;
    CORPUS_RUN(corpus, "knowledge/events#add", TEXT_ARG(corpus->now), TEXT_ARG(str_of(event.kind)),
               TEXT_ARG(event.session), TEXT_ARG(event.project), TEXT_ARG(event.item),
               TEXT_ARG(event.detail));
}

static double decayed(double raw, int64_t age_ms)
{
    return age_ms > 0 ? raw * exp2(-(double)age_ms / (double)HALF_LIFE_MS) : raw;
}

static double raw_demand(struct corpus *corpus, struct str item)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/events#demand", TEXT_ARG(item));
    if (!db_next(&corpus->db, row))
        return 0;
    double raw =
        decayed(sqlite3_column_double(row, 0), corpus->now_ms - sqlite3_column_int64(row, 1));
    db_finish(row);
    return raw;
}

static void add_demand(struct corpus *corpus, struct str item, double weight)
{
    double raw = raw_demand(corpus, item) + weight;
    double standing = log2(raw) + (double)corpus->now_ms / (double)HALF_LIFE_MS;
    CORPUS_RUN(corpus, "knowledge/events#set_demand", TEXT_ARG(item), REAL_ARG(raw),
               INT_ARG(corpus->now_ms), REAL_ARG(standing));
}

void demand_note(struct corpus *corpus, const struct visit *visit, struct str item,
                 enum demand demand, struct str detail)
{
    if (visit->session.len == 0)
        return;
    const char *kind = demands[demand].kind;
    if (!CORPUS_RUN(corpus, "knowledge/events#in_session", TEXT_ARG(visit->session),
                    TEXT_ARG(str_of(kind)), TEXT_ARG(item), TEXT_ARG(STR_EMPTY)))
        add_demand(corpus, item, demands[demand].weight);
    event_log(corpus, (struct logged){kind, visit->session, visit->project, item, detail});
}

double demand_utility(struct corpus *corpus, struct str item)
{
    double raw = raw_demand(corpus, item);
    return raw / (raw + RAW_OF_HALF_UTILITY);
}
