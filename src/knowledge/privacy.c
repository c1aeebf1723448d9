#include "privacy.h"

#include "projects.h"
#include "recall/index.h"
#include "service.h"

#include <stdlib.h>
#include <string.h>

static bool is_excluded(struct corpus *corpus, struct str folder, struct str repository,
                        struct str tree)
{
    struct exclusions exclusions = {0};
    exclusions_set(&exclusions, corpus->privacy, corpus->home);
    struct str in_main_tree = arena_printf(corpus->arena, "%.*s%.*s", STR_ARG(repository),
                                           STR_ARG(str_skip(folder, tree.len)));
    bool is_found = exclusions_find(&exclusions, folder).len > 0 ||
                    (repository.len > 0 && exclusions_find(&exclusions, in_main_tree).len > 0);
    exclusions_release(&exclusions);
    return is_found;
}

bool privacy_excludes(struct corpus *corpus, struct str folder)
{
    if (corpus->privacy->excluded[0] == '\0')
        return false;
    struct whereabouts place = project_locate(corpus, folder);
    return is_excluded(corpus, folder, place.repository, place.tree);
}

bool privacy_withholds(struct corpus *corpus, const struct visit *visit)
{
    struct error err;
    if (!corpus->knows_forgotten)
        corpus->knows_forgotten =
            forgotten_load(&corpus->forgotten, corpus->data_dir, false, &err) == 0;
    return !corpus->knows_forgotten ||
           forgotten_find(&corpus->forgotten, FORGOTTEN_SESSION, visit->session) ||
           (corpus->privacy->excluded[0] != '\0' &&
            is_excluded(corpus, visit->cwd, visit->repository, visit->tree));
}

struct forget_chore {
    struct chore chore;
    const struct forget_order *order;
    ingest_done done;
    void *arg;
};

static void erase_what_was_taken(struct corpus *corpus, struct str session)
{
    static const char *const statements[] = {
        "knowledge/privacy#steps",         "knowledge/privacy#commits",
        "knowledge/privacy#events",        "knowledge/privacy#harvest",
        "knowledge/privacy#finding_proof", "knowledge/privacy#task_proof",
        "knowledge/privacy#claim_proof",   "knowledge/privacy#trial_proof",
        "knowledge/privacy#proposals",
    };
    struct str finding = CORPUS_TEXT(corpus, "knowledge/privacy#find_harvest", TEXT_ARG(session));
    if (finding.len > 0)
        search_index_remove(corpus, finding);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        CORPUS_RUN(corpus, statements[i], TEXT_ARG(session));
}

static void erase_session(struct corpus *corpus, struct str session)
{
    erase_what_was_taken(corpus, session);
    CORPUS_RUN(corpus, "knowledge/privacy#session", TEXT_ARG(session));
}

static void scrub(struct corpus *corpus)
{
    search_index_scrub(corpus);
    db_script(&corpus->db, "knowledge/privacy#rewrite");
}

static int run_forget(struct chore *chore, struct corpus *corpus)
{
    const struct forget_order *order = CONTAINER_OF(chore, struct forget_chore, chore)->order;
    corpus->knows_forgotten = false;
    if (!corpus->is_on_disk)
        return 0;
    struct str name;
    for (struct str rest = buf_str(&order->sessions); str_split(&rest, '\0', &name);)
        erase_session(corpus, name);
    struct str until = corpus_time(corpus, order->time_ms - corpus->now_ms);
    for (struct str rest = buf_str(&order->folders); str_split(&rest, '\0', &name);)
        CORPUS_RUN(corpus, "knowledge/privacy#steps_within", TEXT_ARG(name), TEXT_ARG(until));
    corpus->has_changed = true;
    scrub(corpus);
    return 0;
}

static void on_forgotten(struct chore *chore)
{
    struct forget_chore *forget = CONTAINER_OF(chore, struct forget_chore, chore);
    forget->done(chore->has_failed ? &chore->failure : NULL, forget->arg);
    arena_release(&chore->arena);
    free(forget);
}

void knowledge_forget(struct knowledge *knowledge, const struct forget_order *order,
                      ingest_done done, void *arg)
{
    struct forget_chore *forget = xmalloc(sizeof(*forget));
    *forget = (struct forget_chore){{run_forget, on_forgotten}, order, done, arg};
    chore_submit(knowledge, &forget->chore);
}

/* The time up to which what happened in `folder` is withheld; empty when nothing is. */
static struct str withheld_until(struct corpus *corpus, const struct forgotten *forgotten,
                                 struct str folder)
{
    if (privacy_excludes(corpus, folder))
        return STR("9999");
    int64_t until_ms = forgotten_until(forgotten, folder);
    return until_ms == 0 ? STR_EMPTY : corpus_time(corpus, until_ms - corpus->now_ms);
}

/* A session's start, or with no session a folder that has steps. */
struct presence {
    struct str session;
    struct str folder;
    struct str since;
};

static void screen_presence(struct corpus *corpus, const struct forgotten *forgotten,
                            const struct presence *presence)
{
    struct str until = withheld_until(corpus, forgotten, presence->folder);
    if (presence->session.len == 0) {
        if (until.len > 0)
            CORPUS_RUN(corpus, "knowledge/privacy#steps_within", TEXT_ARG(presence->folder),
                       TEXT_ARG(until));
    } else if (forgotten_find(forgotten, FORGOTTEN_SESSION, presence->session) ||
               (until.len > 0 && strcmp(presence->since.ptr, until.ptr) <= 0)) {
        erase_session(corpus, presence->session);
    } else if (corpus->privacy->omits_text) {
        erase_what_was_taken(corpus, presence->session);
    }
}

void privacy_screen(struct corpus *corpus, const struct forgotten *forgotten)
{
    struct buf found = BUF_INIT;
    sqlite3_stmt *row = db_bind(&corpus->db, "knowledge/privacy#presences", NULL, 0);
    while (db_next(&corpus->db, row)) {
        const struct presence presence = {corpus_column(corpus, row, 0),
                                          corpus_column(corpus, row, 1),
                                          corpus_column(corpus, row, 2)};
        buf_add(&found, &presence, sizeof(presence));
    }
    const struct presence *presences = (const void *)found.data;
    for (size_t i = 0; i < found.len / sizeof(*presences); i++)
        screen_presence(corpus, forgotten, &presences[i]);
    buf_release(&found);
    scrub(corpus);
}
