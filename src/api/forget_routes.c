/* POST /api/forget. One request is a row of stages, each of which ends in on_stage_done. */
#include "forget_tables.h"
#include "routes.h"

#include "tma1/base/clock.h"
#include "tma1/base/log.h"
#include "tma1/store/migrate.h"
#include "tma1/store/reads.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum stage {
    CATCH_UP, /* so that the ledger knows every id that the files hold */
    SURVEY,
    FIND_TABLES,
    COUNT_BEFORE, /* a dry run ends here */
    ERASE,        /* an order that a kill interrupted starts here */
    ERASE_KNOWLEDGE,
    AWAIT_STORE,
    COUNT_AFTER,
    COMPACT,
    FINISH,
};

struct forgetting {
    struct api *api;
    struct http_request *request; /* NULL for an order from an earlier run */
    bool is_dry;
    enum stage stage;
    struct forget_order order;
    struct forget_tables tables;
    int64_t *found; /* rows, by table */
    int64_t *left;
    struct error compaction; /* why it failed, or empty */
};

static void write_counts(struct writer *out, const char *name, const struct forgetting *work,
                         bool of_left)
{
    write_open(out, name, '{');
    for (size_t i = 0; i < work->tables.count; i++) {
        int64_t rows = of_left ? work->left[i] : work->found[i] - work->left[i];
        if (rows > 0)
            write_int(out, work->tables.items[i].name.ptr, rows);
    }
    write_close(out, '}');
}

static void write_kept(struct writer *out, const struct forgetting *work)
{
    static const char *const always[] = {
        "the agents' own transcripts, and their paths in state.db",
        "memories, notes, plans, observations, tasks, trials, and findings that an agent gave",
        "what other sessions, forks included, repeat or were told, such as its last build error",
        "raw OTLP that names no session",
        "exports, backups, the daemon's log and a project's .tma1-context.md",
    };
    const struct config *config = work->api->config;
    write_open(out, "not_removed", '[');
    for (size_t i = 0; i < COUNT_OF(always); i++)
        write_text(out, NULL, str_of(always[i]));
    if (config->team.url)
        write_text(out, NULL, STR("the calls and sessions that the team's server was sent"));
    if (!work->tables.is_builtin)
        write_text(out, NULL, STR("the bytes in GreptimeDB's files, until it compacts them"));
    if (work->tables.is_shared)
        write_text(out, NULL,
                   STR("saved reviews of prompts, which on this server may be anyone's"));
    write_text_if_any(out, NULL, str_of(migrate_left_behind(config, work->tables.is_builtin)));
    write_text_if_any(out, NULL, str_of(work->compaction.message));
    write_close(out, ']');
}

static void reply(const struct forgetting *work)
{
    const struct buf *listing = &work->order.listing.text;
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_bool(&out, "dry_run", work->is_dry);
    write_text_if_any(&out, "project", str_of(buf_cstr(&work->order.folders)));
    write_span(&out, "sessions", (struct span){listing->data, listing->len});
    write_counts(&out, "rows", work, false);
    write_counts(&out, "rows_left", work, true);
    write_kept(&out, work);
    write_close(&out, '}');
    reply_written(work->request, &out);
}

static void reply_failure(const struct forgetting *work, const struct error *failure)
{
    int status = 503;
    if (work->stage < ERASE && (failure->code == EINVAL || failure->code == ESRCH))
        status = failure->code == EINVAL ? 400 : 404;
    http_reply_error(work->request, status, "%.*s%s", STR_ARG(str_trim(str_of(failure->message))),
                     work->stage > ERASE ? "; the rest is done when tma1 next starts" : "");
}

static void end(struct forgetting *work, const struct error *failure)
{
    if (work->request && failure)
        reply_failure(work, failure);
    else if (work->request)
        reply(work);
    else if (failure && !work->api->has_stopped_serving)
        log_warn("cannot finish forgetting", LOG_TEXT("error", failure->message));
    forget_tables_release(&work->tables);
    forget_order_release(&work->order);
    free(work->found);
    free(work->left);
    free(work);
}

static void start_stage(struct forgetting *work);

static void on_stage_done(const struct error *failure, void *arg)
{
    struct forgetting *work = arg;
    if (failure || work->stage == FINISH || (work->stage == COUNT_BEFORE && work->is_dry)) {
        end(work, failure);
    } else if (work->api->has_stopped_serving) {
        work->stage += work->stage == ERASE;
        end(work, &(struct error){.message = "tma1 is stopping"});
    } else {
        work->stage++;
        start_stage(work);
    }
}

static void on_catalogue(const struct str bodies[], const struct error *failure, void *arg)
{
    struct forgetting *work = arg;
    struct forget_tables *tables = &work->tables;
    if (!failure) {
        forget_tables_find(tables, bodies);
        work->found = xcalloc(tables->count + 1, sizeof(*work->found));
        work->left = xcalloc(tables->count + 1, sizeof(*work->left));
    }
    on_stage_done(failure, work);
}

static void find_tables(struct forgetting *work)
{
    struct api *api = work->api;
    struct forget_tables *tables = &work->tables;
    ingest_owner(api->ingest, &tables->host, &tables->user);
    tables->is_builtin = str_is(str_of(store_status(api->store).engine), "builtin");
    tables->is_shared = api->config->greptime.url != NULL;
    struct buf queries[FORGET_CATALOGUE_QUERIES] = {0};
    forget_tables_ask(queries, str_of(store_status(api->store).database));
    store_read_all(api->store, queries, COUNT_OF(queries), on_catalogue, work);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        buf_release(&queries[i]);
}

/* Returns whether there is anything to forget. */
static bool plan_removal(struct forgetting *work)
{
    struct forget_order *order = &work->order;
    bool is_known = order->first_ms != 0 || order->was_forgotten || order->folders.len > 0;
    for (size_t i = 0; i < work->tables.count; i++) {
        const struct forget_table *table = &work->tables.items[i];
        is_known |= work->found[i] > 0;
        /* A session that is still at work may yet get a row in one of our own tables. */
        if (table->removal.len == 0)
            work->left[i] = work->found[i];
        else if (work->found[i] > 0 || str_starts(table->name, "tma1_"))
            buf_add(&order->statements, table->removal.data, table->removal.len + 1);
        if (work->tables.is_builtin && work->found[i] > 0 &&
            str_is(table->name, "opentelemetry_traces")) {
            buf_add_str(&order->statements, sql_text("privacy/forget#erase_span_names"));
            buf_add_char(&order->statements, '\0');
        }
    }
    return is_known;
}

static void on_counted(const struct str bodies[], const struct error *failure, void *arg)
{
    struct forgetting *work = arg;
    int64_t *counts = work->stage == COUNT_BEFORE ? work->found : work->left;
    for (size_t i = 0; !failure && i < work->tables.count; i++) {
        struct span_cursor rows = result_rows(bodies[i]);
        struct span cell;
        counts[i] = result_next_row(&rows, &cell, 1) ? span_int_or(cell, 0) : 0;
    }
    struct error unknown;
    if (!failure && work->stage == COUNT_BEFORE && !plan_removal(work)) {
        error_set_code(&unknown, ESRCH, "nothing is stored of a session '%s'",
                       buf_cstr(&work->order.sessions));
        failure = &unknown;
    }
    on_stage_done(failure, work);
}

static void count_rows(struct forgetting *work)
{
    size_t count = work->tables.count;
    struct buf *queries = xcalloc(count + 1, sizeof(*queries));
    for (size_t i = 0; i < count; i++) {
        if (work->stage == COUNT_BEFORE || work->found[i] > 0)
            queries[i] = work->tables.items[i].count;
    }
    store_read_all(work->api->store, queries, count, on_counted, work);
    free(queries);
}

static void on_compacted(const struct store_reply *reply, void *arg)
{
    struct forgetting *work = arg;
    if (reply->verdict != STORE_DONE)
        error_set(&work->compaction, "the bytes in the store's file, until this is run again: %s",
                  reply->error);
    if (reply->verdict != STORE_DONE && !work->request)
        on_stage_done(&work->compaction, work);
    else
        on_stage_done(NULL, work);
}

static void start_stage(struct forgetting *work)
{
    struct api *api = work->api;
    /* Else a new session would be told of it, and that would be stored. Until the store has let go,
     * it can be read from there again. */
    if (work->stage == ERASE_KNOWLEDGE || work->stage == COUNT_AFTER)
        perception_forget(api->perception, buf_str(&work->order.sessions),
                          buf_str(&work->order.folders));
    switch (work->stage) {
    case CATCH_UP:
    case AWAIT_STORE:
        api_sync(api, work->stage == AWAIT_STORE, on_stage_done, work);
        break;
    case SURVEY:
        work->order.time_ms = clock_now_ms();
        ingest_forget(api->ingest, FORGET_SURVEY, &work->order, on_stage_done, work);
        break;
    case FIND_TABLES:
        find_tables(work);
        break;
    case COUNT_BEFORE:
    case COUNT_AFTER:
        count_rows(work);
        break;
    case ERASE:
        ingest_forget(api->ingest, FORGET_ERASE, &work->order, on_stage_done, work);
        break;
    case ERASE_KNOWLEDGE:
        knowledge_forget(api->knowledge, &work->order, on_stage_done, work);
        break;
    case COMPACT:
        if (str_is(str_of(store_status(api->store).engine), "builtin"))
            store_write(api->store, sql_text("privacy/forget#compact"), on_compacted, work);
        else
            on_stage_done(NULL, work);
        break;
    case FINISH:
        ingest_forget(api->ingest, FORGET_FINISH, &work->order, on_stage_done, work);
        break;
    }
}

static void begin(struct forgetting given)
{
    struct forgetting *work = xmalloc(sizeof(*work));
    *work = given;
    work->tables.order = &work->order;
    start_stage(work);
}

static void resume(struct forget_order *order, void *api)
{
    begin((struct forgetting){api, .stage = ERASE, .order = *order});
}

void api_resume_forgetting(struct api *api)
{
    forget_orders_load(api->config->data_dir, resume, api);
}

/* Such a path matches nothing that is stored, unless the folder is there to resolve it. */
static bool is_roundabout(struct str path)
{
    static const char *const detours[] = {"", ".", "..", NULL};
    struct str name;
    for (path = str_skip(path, 1); str_split(&path, '/', &name);) {
        if (str_is_any(name, detours))
            return true;
    }
    return false;
}

static int read_order(struct forget_order *order, struct span body, struct error *err)
{
    struct span session, project, dry_run;
    SPAN_PICK(body, {"session", &session}, {"project", &project}, {"dry_run", &dry_run});
    if (span_given(dry_run) && span_type(dry_run) != SPAN_BOOL)
        return error_set(err, "invalid dry_run: expected true or false");
    bool is_project = span_given(project);
    if (span_given(session) == is_project)
        return error_set(err, "give either a session or a project");
    struct buf *name = is_project ? &order->folders : &order->sessions;
    span_add_text(name, is_project ? project : session, PATH_MAX_BYTES);
    while (is_project && str_ends(buf_str(name), "/"))
        buf_set_len(name, name->len - 1);
    if (is_project && !str_starts(buf_str(name), "/"))
        return error_set(err, "invalid project: expected the full path of a folder other than /");
    if (is_project && is_roundabout(buf_str(name)) && access(buf_cstr(name), F_OK) < 0)
        return error_set(err, "invalid project: give a folder that is gone without ., .. or //");
    if (name->len == 0)
        return error_set(err, "invalid session: expected its id");
    buf_add_char(name, '\0');
    envelope_mint_id(order->id);
    return 0;
}

static void route_forget(struct api *api, struct http_request *request)
{
    struct span body;
    if (!read_json_body(request, &body))
        return;
    struct forgetting work = {api, request, span_is_true(span_get(body, "dry_run"))};
    struct error err;
    if (read_order(&work.order, body, &err) == 0) {
        begin(work);
        return;
    }
    http_reply_error(request, 400, "%s", err.message);
    forget_order_release(&work.order);
}

const struct route forget_routes[] = {
    {"/api/forget", "POST", route_forget},
    {NULL},
};
