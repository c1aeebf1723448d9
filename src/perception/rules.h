/* The rules: pure functions of a session, its surroundings and a clock. A finding stands for as
 * long as its cause does, whether or not it has been said. */
#ifndef TMA1_PERCEPTION_RULES_H
#define TMA1_PERCEPTION_RULES_H

#include "roster.h"

#include "tma1/base/json_writer.h"
#include "tma1/sensors/sensors.h"

#define FINDINGS_MAX 32
#define FINDING_FILES_MAX 10
/* Rules look at this many of a session's files, the most recently touched. */
#define RECENT_FILES_MAX 256

enum severity {
    SEVERITY_LOW,
    SEVERITY_MEDIUM,
    SEVERITY_HIGH,
};

enum channel {
    CHANNEL_PROMPT,
    CHANNEL_STOP,
    CHANNEL_AFTER_TOOL,
    CHANNEL_BEFORE_TOOL,
    CHANNEL_DASHBOARD,
};

extern const char *const severity_names[];
extern const char *const channel_names[];

struct finding {
    enum rule rule;
    enum severity severity;
    enum channel channel;
    /* web/src/anomalies/sentences.ts reads the facts out of the evidence, to translate it. */
    struct str evidence; /* in these two, what is not tma1's own is quoted */
    struct str suggestion;
    struct str files[FINDING_FILES_MAX];
    size_t file_count;

    uint64_t subject; /* tells findings of one rule and severity apart */
    moment since;     /* what was said of the subject before this was about an earlier finding */
    moment news_at;   /* of its latest evidence; 0 when it is said only once */
    bool is_urgent;   /* worth saying in mid-turn, to the thread `agent_id` */
    struct str agent_id;
    bool precedes_edit; /* worth saying just before its file is edited */
    bool lists_untold;  /* its files are those that this rule has not yet named */
    bool is_ordinary;   /* while the turn goes on, this is just work in progress */
};

/* A zeroed one is empty. Release its arena. */
struct findings {
    struct arena arena;
    struct finding items[FINDINGS_MAX]; /* the most severe first */
    size_t count;
    size_t unsaid; /* more that stand, but that the scene would not say */
};

struct scene {
    const struct config *config;
    const struct roster *roster;
    const struct working_set *set;
    const struct project_view *project; /* NULL when it is not known */
    moment now;
    bool omits_told_files;
    bool is_mid_turn;        /* what is never said then is left out */
    const struct step *edit; /* when this is about to run, only its files matter */
    /* Wording a finding costs more than finding it, so this may turn one away before that. */
    bool (*would_say)(const struct finding *finding, const void *arg);
    const void *arg;
};

/* Runs every rule that is not switched off. The findings borrow from the scene. */
void rules_run(const struct scene *scene, struct findings *findings);
/* The key under which it is remembered. Blocking a stop is remembered apart from saying it. */
int64_t finding_key(const struct finding *finding, enum channel channel);
/* "[HIGH] kind — suggestion". */
void finding_add_line(struct buf *out, const struct finding *finding);
/* Writes the members of a finding into an open object. */
void finding_write(struct writer *out, const struct finding *finding, const struct told *told);

/* For the rules themselves. A finding that is admitted without its words is then added with them.
 */
bool findings_admit(struct findings *findings, const struct scene *scene,
                    const struct finding *finding);
void findings_add(struct findings *findings, const struct scene *scene,
                  const struct finding *finding);
void find_stale_files(const struct scene *scene, struct findings *findings);
void find_peer_edits(const struct scene *scene, struct findings *findings);
void find_repeated_failures(const struct scene *scene, struct findings *findings);
void find_broken_builds(const struct scene *scene, struct findings *findings);
void find_unverified_edits(const struct scene *scene, struct findings *findings);

#endif
