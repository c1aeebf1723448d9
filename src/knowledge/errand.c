#include "errand.h"

#include "projects.h"
#include "steps.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#define SESSIONS_REMEMBERED 1024

static void finish(struct errand *errand, const struct error *failure)
{
    write_close(&errand->out, '}');
    errand->answered(failure ? STR_EMPTY : buf_str(&errand->out.text), failure, errand->arg);
    buf_release(&errand->out.text);
    arena_release(&errand->chore.arena);
    free(errand);
}

static int run_step(struct chore *chore, struct corpus *corpus)
{
    struct errand *errand = CONTAINER_OF(chore, struct errand, chore);
    const struct asker *asker = &errand->asker;
    errand->corpus = corpus;
    errand->visit = (struct visit){asker->session, asker->agent, asker->cwd};
    visit_find(corpus, &errand->visit);
    if (!asker->is_owner)
        visit_keep(corpus, &errand->visit);
    steps_note_earlier(corpus, errand->earlier_steps);
    errand->earlier_steps = NULL;
    errand->rc = errand->step(errand);
    errand->corpus = NULL;
    chore->failure = errand->err;
    return errand->keeps_changes ? 0 : errand->rc;
}

static void on_step_done(struct chore *chore)
{
    struct errand *errand = CONTAINER_OF(chore, struct errand, chore);
    void (*then)(struct errand * errand) = errand->then;
    errand->then = NULL;
    /* Its steps were rolled back, or its next ones will not be kept as they come. */
    if (errand->has_recalled && (chore->has_failed || !errand->visit.is_written))
        map_remove(&chore->knowledge->recalled, errand->asker.session);
    if (chore->has_failed || errand->rc < 0) {
        finish(errand, &chore->failure);
    } else if (then) {
        knowledge_hold(chore->knowledge);
        then(errand);
    } else {
        finish(errand, NULL);
    }
}

void errand_resume(struct errand *errand, int (*step)(struct errand *errand))
{
    struct knowledge *knowledge = errand->chore.knowledge;
    errand->step = step;
    chore_submit(knowledge, &errand->chore);
    knowledge_let_go(knowledge);
}

static int give_up(struct errand *errand)
{
    return error_set(&errand->err, "the daemon is stopping; ask again");
}

static void go_on(struct errand *errand)
{
    errand_resume(errand, errand->chore.knowledge->is_closing ? give_up : errand->step);
}

void errand_yield(struct errand *errand, int (*step)(struct errand *errand))
{
    errand->step = step;
    errand->then = go_on;
}

int operation_check_feature(const struct operation *operation,
                            const struct knowledge_config *settings, struct error *err)
{
    if (feature_is_on(settings, operation->feature))
        return 0;
    enum feature off =
        settings->features[FEATURE_KNOWLEDGE] ? operation->feature : FEATURE_KNOWLEDGE;
    return error_set_code(err, EINVAL,
                          "'%s' is switched off; the user can switch it on in Settings, or with "
                          "TMA1_KNOWLEDGE=%s=on",
                          feature_names[off], feature_names[off]);
}

int errand_forward(struct errand *errand, const char *operation, struct span arguments)
{
    const struct operation *other = operation_named(str_of(operation));
    assert(other);
    if (operation_check_feature(other, &errand->corpus->settings, &errand->err) < 0 ||
        arguments_read(&errand->arguments, other->parameters, arguments, &errand->chore.arena,
                       &errand->err) < 0)
        return -1;
    return other->run(errand);
}

static void on_recalled(const struct news *news, void *arg)
{
    struct errand *errand = arg;
    errand->has_recalled = true;
    errand->earlier_steps = steps_copy(&errand->chore.arena, &news->records, NULL);
    errand_resume(errand, errand->step);
}

/* A session's first write can be its project's first, before which no step was kept. */
static bool needs_earlier_steps(struct knowledge *knowledge, const struct errand *errand)
{
    struct str session = errand->asker.session;
    if (!errand->chore.writes || session.len == 0 || map_get(&knowledge->recalled, session))
        return false;
    if (knowledge->recalled.count >= SESSIONS_REMEMBERED)
        map_release(&knowledge->recalled, NULL);
    map_put(&knowledge->recalled, session, knowledge);
    return true;
}

static void take_asker(struct errand *errand, const struct asker *asker)
{
    struct arena *arena = &errand->chore.arena;
    const struct arguments *arguments = &errand->arguments;
    errand->asker = (struct asker){
        .is_owner = asker->is_owner,
        .session =
            arena_copy(arena, str_or(argument_trimmed(arguments, "session"), asker->session)),
        .agent = arena_copy(arena, asker->agent),
        .cwd = arena_copy(arena, str_or(argument_text(arguments, "cwd"), asker->cwd)),
    };
}

void knowledge_ask(struct knowledge *knowledge, const struct operation *operation,
                   const struct asker *asker, struct span arguments, knowledge_answered answered,
                   void *arg)
{
    struct errand *errand = xmalloc(sizeof(*errand));
    *errand = (struct errand){
        .chore = {run_step, on_step_done, operation->writes, knowledge},
        .step = operation->run,
        .answered = answered,
        .arg = arg,
    };
    struct arena *arena = &errand->chore.arena;
    struct str copy = arena_copy(arena, span_source(arguments));
    struct span kept = span_given(arguments) ? (struct span){copy.ptr, copy.len} : (struct span){0};
    write_open(&errand->out, NULL, '{');
    if (operation_check_feature(operation, &knowledge->config->knowledge, &errand->err) < 0 ||
        arguments_read(&errand->arguments, operation->parameters, kept, arena, &errand->err) < 0) {
        finish(errand, &errand->err);
        return;
    }
    take_asker(errand, asker);
    if (needs_earlier_steps(knowledge, errand)) {
        knowledge_hold(knowledge);
        ingest_recall(knowledge->ingest, STR_EMPTY, errand->asker.session, on_recalled, errand);
    } else {
        chore_submit(knowledge, &errand->chore);
    }
}

static struct str implied_project(struct errand *errand)
{
    const struct visit *visit = &errand->visit;
    /* A repository that is not mapped yet is nobody else's project. */
    if (visit->project.len > 0 || visit->repository.len > 0)
        return visit->project;
    return project_only_recent(errand->corpus);
}

int errand_scope_to_read(struct errand *errand, struct str *project)
{
    struct str named = argument_trimmed(&errand->arguments, "project");
    *project = named.len > 0 ? project_of_name(named) : implied_project(errand);
    if (project->len == 0 || project_exists(errand->corpus, *project))
        return 0;
    return project_refuse(errand->corpus, ENOENT, "there is no such project", &errand->err);
}

int errand_scope_to_write(struct errand *errand, struct str *project)
{
    struct corpus *corpus = errand->corpus;
    struct visit *visit = &errand->visit;
    struct str named = argument_trimmed(&errand->arguments, "project");
    if (named.len == 0 && visit->project.len == 0 && visit->repository.len > 0) {
        visit->project = project_register(corpus, visit->repository);
        visit_keep(corpus, visit);
    }
    *project = named.len > 0 ? project_of_name(named) : implied_project(errand);
    if (named.len == 0 && project->len == 0)
        return project_refuse(
            corpus, EINVAL, "cannot tell which project this is for: give 'project'", &errand->err);
    if (project_note_write(corpus, *project, &errand->err) < 0)
        return -1;
    visit->is_written |= project->len > 0 && str_equal(*project, visit->project);
    return 0;
}

bool errand_wants_all_projects(const struct errand *errand)
{
    return errand->asker.is_owner && errand->visit.project.len == 0 &&
           errand->visit.repository.len == 0 &&
           argument_trimmed(&errand->arguments, "project").len == 0;
}

int errand_scope_to_list(struct errand *errand, struct db_arg *scope)
{
    struct str project = STR_EMPTY;
    bool wants_all = errand_wants_all_projects(errand);
    int rc = wants_all ? 0 : errand_scope_to_read(errand, &project);
    *scope = wants_all ? NULL_ARG : TEXT_ARG(project);
    return rc;
}
