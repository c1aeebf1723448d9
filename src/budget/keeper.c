#include "state.h"

#include "tma1/base/clock.h"
#include "tma1/ingest/repository.h"

#include <errno.h>
#include <stdlib.h>

#define MEMORY_FILE "budgets.state"
/* Lets the rows of one turn reach the store together. */
#define GATHER_MS 20
/* Between two refreshes it rests this many times as long as the first took, within limits. */
#define REST_FACTOR 10
#define SHORTEST_REST_MS 200
#define LONGEST_REST_MS 2000

/* A request of keeper_ask, or with no `done` a refresh of the keeper's own. */
struct errand {
    struct job job;
    struct keeper *keeper;
    enum keeper_action action;
    struct budget budget;
    int64_t at_ms;
    keeper_done done;
    void *arg;

    struct budgets budgets; /* as the file has them afterwards */
    int status;             /* of a failure; else 0 */
    struct error failure;
    uint64_t reading;
    int64_t began_ms;
};

static void free_keeper(void *arg)
{
    struct keeper *keeper = arg;
    budgets_release(&keeper->budgets);
    tallies_release(&keeper->tallies);
    free(keeper->budgets_path);
    free(keeper->memory_path);
    free(keeper);
}

static void let_go(struct keeper *keeper)
{
    if (--keeper->holds == 0)
        worker_close(keeper->worker, free_keeper, keeper);
}

static struct errand *errand_new(struct keeper *keeper)
{
    struct errand *errand = xcalloc(1, sizeof(*errand));
    errand->keeper = keeper;
    keeper->holds++;
    return errand;
}

static void finish(struct errand *errand, const struct tallies *tallies)
{
    struct keeper *keeper = errand->keeper;
    struct writer out = {0};
    if (errand->done) {
        tallies_write(&out, &keeper->budgets, tallies,
                      errand->at_ms ? errand->at_ms : clock_now_ms());
        errand->done(buf_str(&out.text), errand->status ? &errand->failure : NULL, errand->status,
                     errand->arg);
    }
    buf_release(&out.text);
    budgets_release(&errand->budgets);
    free(errand);
    let_go(keeper);
}

static void on_due(uv_timer_t *timer);

static void want_refresh(void *arg)
{
    struct keeper *keeper = arg;
    keeper->is_stale = true;
    if (keeper->budgets.count == 0 || keeper->is_closing || keeper->is_refreshing ||
        uv_is_active((uv_handle_t *)&keeper->timer))
        return;
    int64_t rest_ms = keeper->rests_until_ms - clock_steady_ms();
    uv_timer_start(&keeper->timer, on_due, rest_ms > GATHER_MS ? (uint64_t)rest_ms : GATHER_MS, 0);
}

/* After a failure, the store's next rows or its return bring the next refresh. */
static void end_refresh(struct keeper *keeper, int64_t began_ms)
{
    int64_t now_ms = clock_steady_ms();
    int64_t rest_ms = SHORTEST_REST_MS + REST_FACTOR * (now_ms - began_ms);
    keeper->rests_until_ms = now_ms + (rest_ms < LONGEST_REST_MS ? rest_ms : LONGEST_REST_MS);
    keeper->is_refreshing = false;
    if (keeper->is_stale)
        want_refresh(keeper);
}

static void on_tallies(struct tallies *tallies, const struct error *failure, void *arg)
{
    struct errand *errand = arg;
    struct keeper *keeper = errand->keeper;
    if (failure) {
        errand->failure = *failure;
        errand->status = failure->code == EAGAIN ? 503 : 502;
    } else if (errand->at_ms == 0 && errand->reading > keeper->newest_reading) {
        keeper->newest_reading = errand->reading;
        tallies_release(&keeper->tallies);
        keeper->tallies = *tallies;
        *tallies = (struct tallies){0};
        tallies = &keeper->tallies;
        keeper_remember(keeper);
    }
    if (!errand->done)
        end_refresh(keeper, errand->began_ms);
    finish(errand, tallies);
}

static void read_tallies(struct errand *errand)
{
    struct keeper *keeper = errand->keeper;
    errand->reading = ++keeper->readings;
    errand->began_ms = clock_steady_ms();
    tallies_read(keeper->store, keeper->ingest, &keeper->budgets,
                 errand->at_ms ? errand->at_ms : clock_now_ms(), on_tallies, errand);
}

static void on_due(uv_timer_t *timer)
{
    struct keeper *keeper = timer->data;
    keeper->is_stale = false;
    keeper->is_refreshing = true;
    read_tallies(errand_new(keeper));
}

/* Calls are filed under a project's root, so a folder inside one stands for the whole. */
static void find_root(struct budget *budget, struct arena *arena)
{
    char *real = str_starts(budget->project, "/") ? realpath(budget->project.ptr, NULL) : NULL;
    if (real)
        budget->project =
            arena_copy(arena, str_or(repository_above(arena, str_of(real), 1), str_of(real)));
    free(real);
}

/* Returns the status of a failure, or 0. */
static int change_file(struct errand *errand, const char *path, struct error *err)
{
    struct budgets *budgets = &errand->budgets;
    if (budgets_load(budgets, path, err) < 0)
        return 500;
    if (errand->action == KEEPER_LIST)
        return 0;
    bool is_setting = errand->action == KEEPER_SET;
    if (is_setting || budgets_remove(budgets, &errand->budget, err) < 0) {
        find_root(&errand->budget, &budgets->arena);
        if ((is_setting ? budgets_put : budgets_remove)(budgets, &errand->budget, err) < 0)
            return !is_setting && err->code == ENOENT ? 404 : 400;
    }
    return budgets_save(budgets, path, err) < 0 ? 500 : 0;
}

static void run_errand(struct job *job)
{
    struct errand *errand = CONTAINER_OF(job, struct errand, job);
    errand->status = change_file(errand, errand->keeper->budgets_path, &errand->failure);
}

static void on_file_read(struct job *job)
{
    struct errand *errand = CONTAINER_OF(job, struct errand, job);
    struct keeper *keeper = errand->keeper;
    if (errand->status == 0) {
        budgets_release(&keeper->budgets);
        keeper->budgets = errand->budgets;
        errand->budgets = (struct budgets){0};
        if (errand->action == KEEPER_LIST && !keeper->is_closing) {
            read_tallies(errand);
            return;
        }
        want_refresh(keeper);
    }
    finish(errand, &keeper->tallies);
}

void keeper_ask(struct keeper *keeper, enum keeper_action action, const struct budget *budget,
                int64_t at_ms, keeper_done done, void *arg)
{
    struct errand *errand = errand_new(keeper);
    errand->job = (struct job){run_errand, on_file_read};
    errand->action = action;
    errand->at_ms = at_ms;
    errand->done = done;
    errand->arg = arg;
    if (budget) {
        errand->budget = *budget;
        errand->budget.project = arena_copy(&errand->budgets.arena, budget->project);
        errand->budget.zone_name = arena_copy(&errand->budgets.arena, budget->zone_name);
    }
    worker_submit(keeper->worker, &errand->job);
}

bool keeper_has_budgets(const struct keeper *keeper)
{
    return keeper->budgets.count > 0;
}

struct keeper *keeper_start(uv_loop_t *loop, const struct config *config, struct store *store,
                            struct ingest *ingest)
{
    struct keeper *keeper = xcalloc(1, sizeof(*keeper));
    keeper->store = store;
    keeper->ingest = ingest;
    keeper->budgets_path = config_path(config, BUDGETS_FILE);
    keeper->memory_path = config_path(config, MEMORY_FILE);
    keeper->worker = worker_new(loop);
    keeper->holds = 1;
    uv_timer_init(loop, &keeper->timer);
    keeper->timer.data = keeper;
    struct error err;
    if (budgets_load(&keeper->budgets, keeper->budgets_path, &err) < 0) {
        log_error("no budget is kept", LOG_TEXT("error", err.message));
        budgets_release(&keeper->budgets);
    }
    keeper_recall(keeper);
    ingest_listen_to_store(ingest, want_refresh, keeper);
    return keeper;
}

static void on_timer_closed(uv_handle_t *timer)
{
    let_go(timer->data);
}

void keeper_close(struct keeper *keeper)
{
    keeper->is_closing = true;
    ingest_listen_to_store(keeper->ingest, NULL, NULL);
    keeper_remember(keeper);
    uv_close((uv_handle_t *)&keeper->timer, on_timer_closed);
}
