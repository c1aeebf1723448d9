/* A plan that nobody approved was taken up by another plan, or carried out anyway, or given up. */
#include "../briefing/terms.h"
#include "../projects.h"
#include "round.h"

#include "tma1/sensors/libgit.h"

#include <git2.h>

#define SHARED_WORDS_MIN 3
#define COMMITS_MAX 300

struct stale_plan {
    struct str project;
    struct str slug;
    struct map words; /* of its title */
    int64_t updated_ms;
};

static size_t shared_words(const struct stale_plan *plan, struct str text)
{
    struct map words = {0};
    terms_collect(&words, text);
    size_t shared = 0;
    struct str word;
    for (size_t at = 0; map_next(&words, &at, &word);)
        shared += map_get(&plan->words, word) != NULL;
    map_release(&words, NULL);
    return shared;
}

/* Empty unless just one plan with steps is alike, and this one has none. */
static struct str plan_to_merge_into(struct corpus *corpus, const struct stale_plan *plan)
{
    if (CORPUS_RUN(corpus, "knowledge/garden#plan_has_steps", TEXT_ARG(plan->project),
                   TEXT_ARG(plan->slug)))
        return STR_EMPTY;
    struct str found = STR_EMPTY;
    size_t count = 0;
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/garden#plans_with_steps", TEXT_ARG(plan->project));
    while (db_next(&corpus->db, row)) {
        if (shared_words(plan, db_bytes(row, 1)) >= SHARED_WORDS_MIN && count++ == 0)
            found = corpus_column(corpus, row, 0);
    }
    return count == 1 ? found : STR_EMPTY;
}

/* Writes the later commits whose message has the title's words. Returns how many there are. */
static size_t write_matching_commits(struct writer *out, git_repository *repository,
                                     const struct stale_plan *plan)
{
    size_t needed = plan->words.count < SHARED_WORDS_MIN ? plan->words.count : SHARED_WORDS_MIN;
    size_t count = 0;
    git_revwalk *walk = NULL;
    bool goes_on =
        needed > 1 && git_revwalk_new(&walk, repository) == 0 && git_revwalk_push_head(walk) == 0;
    git_oid id;
    for (int i = 0; goes_on && i < COMMITS_MAX && git_revwalk_next(&id, walk) == 0; i++) {
        git_commit *commit = NULL;
        goes_on = git_commit_lookup(&commit, repository, &id) == 0 &&
                  git_commit_time(commit) * MS_PER_SECOND > plan->updated_ms;
        if (goes_on && shared_words(plan, str_of(git_commit_message(commit))) >= needed) {
            write_open(out, NULL, '{');
            write_text(out, "commit", str_of(git_oid_tostr_s(&id)));
            write_text(out, "subject", str_of(git_commit_summary(commit)));
            write_close(out, '}');
            count++;
        }
        git_commit_free(commit);
    }
    git_revwalk_free(walk);
    return count;
}

static bool write_commits(struct writer *out, struct corpus *corpus, const struct stale_plan *plan)
{
    struct str folder = project_folder(corpus, plan->project);
    git_repository *repository = NULL;
    size_t count = 0;
    write_open(out, "commits", '[');
    if (libgit_open(&repository, folder, LIBGIT_AT_FOLDER) == 0)
        count = write_matching_commits(out, repository, plan);
    write_close(out, ']');
    git_repository_free(repository);
    return count > 0;
}

static void consider(struct pass *pass, sqlite3_stmt *row)
{
    struct corpus *corpus = pass->corpus;
    struct stale_plan plan = {db_bytes(row, 0), db_bytes(row, 4)};
    struct str title = db_bytes(row, 2);
    terms_collect(&plan.words, title);
    clock_parse(db_bytes(row, 3), &plan.updated_ms);
    struct proposal proposal = {plan.project, db_bytes(row, 1), db_bytes(row, 1),
                                .mark = db_bytes(row, 3),
                                .other = plan_to_merge_into(corpus, &plan)};
    struct writer evidence = {0};
    write_open(&evidence, NULL, '{');
    write_text(&evidence, "updated", proposal.mark);
    const char *fate = "seems to have been given up";
    proposal.action = ACTION_ABANDON_PLAN;
    if (proposal.other.len > 0) {
        fate = arena_printf(corpus->arena, "seems to go on as %s", proposal.other.ptr).ptr;
        proposal.action = ACTION_MERGE_PLAN;
    } else if (write_commits(&evidence, corpus, &plan)) {
        fate = "later commits match it";
        proposal.action = ACTION_SHIP_PLAN;
    }
    write_close(&evidence, '}');
    proposal.evidence = buf_str(&evidence.text);
    proposal.summary = arena_printf(corpus->arena, "The plan \"%.*s\" was never approved, and %s",
                                    STR_ARG(title), fate);
    propose(pass, &proposal);
    buf_release(&evidence.text);
    map_release(&plan.words, NULL);
}

void stale_plans_propose(struct pass *pass)
{
    struct corpus *corpus = pass->corpus;
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/garden#unapproved_plans", TEXT_ARG(corpus->now));
    while (db_next(&corpus->db, row))
        consider(pass, row);
}
