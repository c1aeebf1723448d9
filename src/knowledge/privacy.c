#include "privacy.h"

#include "projects.h"
#include "recall/index.h"
#include "service.h"

#include <stdlib.h>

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

static void erase_session(struct corpus *corpus, struct str session)
{
    static const char *const statements[] = {
        "knowledge/privacy#steps",         "knowledge/privacy#commits",
        "knowledge/privacy#events",        "knowledge/privacy#harvest",
        "knowledge/privacy#finding_proof", "knowledge/privacy#task_proof",
        "knowledge/privacy#claim_proof",   "knowledge/privacy#trial_proof",
        "knowledge/privacy#proposals",     "knowledge/privacy#session",
    };
    struct str finding = CORPUS_TEXT(corpus, "knowledge/privacy#find_harvest", TEXT_ARG(session));
    if (finding.len > 0)
        search_index_remove(corpus, finding);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        CORPUS_RUN(corpus, statements[i], TEXT_ARG(session));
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
    search_index_scrub(corpus);
    db_script(&corpus->db, "knowledge/privacy#rewrite");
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
