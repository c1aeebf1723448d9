/* What the audits have found so far. */
#ifndef TMA1_REPORTS_WASTE_TALLY_H
#define TMA1_REPORTS_WASTE_TALLY_H

#include "tma1/base/json_writer.h"
#include "tma1/reports/audit.h"
#include "tma1/reports/projects.h"

struct tally_session {
    struct str agent;
    struct str id;
    struct str title;
    struct str project_root;
};

struct tally_case {
    const struct tally_session *session;
    struct str model;        /* whose cache was lost */
    struct str step;         /* the id of its tool call */
    struct waste_case found; /* without its pointers */
};

/* The cases of one kind and one subject. */
struct finding {
    enum waste_kind kind;
    struct str key;
    struct str agent;   /* whose cache was lost */
    struct str tool;    /* these three are for the other kinds */
    struct str subject; /* a command or paths; may be empty */
    struct str project_root;
    struct waste_claim claim;
    struct tally_case *cases; /* those of a session are together */
    size_t case_count;
    size_t case_capacity;
};

enum growth_source {
    GROWTH_START,
    GROWTH_REPLIES,
    GROWTH_TOOL,
    GROWTH_MCP,
    GROWTH_OTHER,
};

struct growth {
    enum growth_source source;
    struct str name; /* of a tool or a server */
    int64_t times;
    int64_t tokens;
    int64_t cost;
    bool lacks_prices; /* for some of its calls */
};

/* A zeroed one is empty. */
struct tally {
    struct arena arena;
    struct map findings;
    struct map growths;
    int64_t spent; /* by every selected call */
    int64_t unpriced_calls;
    int64_t session_count;
};

void tally_release(struct tally *tally);
/* Takes a followed audit. `session` must last as long as the tally. */
void tally_add(struct tally *tally, const struct tally_session *session, struct audit *audit);
void tally_add_growth(struct tally *tally, const struct audit *audit);
/* Adds without overflow, stopping at the greatest number. */
void tally_sum(int64_t *sum, int64_t part);
void waste_claim_add(struct waste_claim *sum, const struct waste_claim *part);

/* Each writes members of the open object. */
void tally_write(struct writer *out, struct tally *tally, const struct projects *projects,
                 size_t limit);
void tally_write_growth(struct writer *out, const struct tally *tally);

#endif
