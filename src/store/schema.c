/* sql/schema/ describes the tables as they are now, so a new store needs no migration. An older
 * one has its tables adapted, and then gets those it lacks.
 * The ledger is written last, and everything before it can be run twice. */
#include "schema.h"

#include "greptime/legacy.h"
#include "tma1/base/clock.h"
#include "tma1/base/log.h"
#include "tma1/store/dump.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <inttypes.h>
#include <stdlib.h>

/* A version is its place here, from 1. The first six are the Go TMA1's, and mean what they mean
 * there. */
static const char *const versions[] = {
    "conversation, permission, metadata, token and duration columns",
    "derived tool columns",
    "anomaly, build, change and project tables",
    "reasoning tokens",
    "source record ids",
    "rubric version",
    "merging tables; calls, sessions and tool calls",
};
#define CURRENT_VERSION ((int64_t)COUNT_OF(versions))

int64_t store_schema_version(void)
{
    return CURRENT_VERSION;
}

static const char *const table_files[] = {"schema/events", "schema/model", "schema/traces"};

struct run {
    struct client *client;
    struct schema_options options;
    int64_t found_version;
    void (*next)(struct run *run, const struct store_reply *reply);
};

static void finish(struct run *run, enum store_verdict verdict, const char *problem)
{
    run->options.done(verdict, problem, run->options.arg);
    free(run);
}

static void fail(struct run *run, const struct store_reply *reply)
{
    struct error problem;
    const char *failure = reply->status ? "set up the tables of" : "reach";
    error_set(&problem, "cannot %s the store at %s: %s", failure, run->options.endpoint->url,
              reply->error);
    finish(run, STORE_RETRY, problem.message);
}

static void on_reply(const struct store_reply *reply, void *arg)
{
    struct run *run = arg;
    if (reply->verdict == STORE_DONE)
        run->next(run, reply);
    else
        fail(run, reply);
}

/* Releases `sql`. */
static void send_then(struct run *run, struct buf *sql,
                      void (*next)(struct run *run, const struct store_reply *reply))
{
    run->next = next;
    client_admin(run->client, buf_str(sql), on_reply, run);
    buf_release(sql);
}

static void end_statement(struct buf *sql)
{
    buf_add_cstr(sql, ";\n");
}

static void add_ledger_rows(struct buf *sql, int64_t found_version)
{
    int64_t now = clock_now_ms();
    for (int64_t version = found_version + 1; version <= CURRENT_VERSION; version++) {
        SQL_RENDER(sql, "schema/admin#record_version", SQL_ARG_INT("ts", now + version),
                   SQL_ARG_INT("version", version),
                   SQL_ARG_TEXT("description", str_of(versions[version - 1])));
        end_statement(sql);
    }
}

/* A store that cannot make an index, as on a full disk, still answers, if more slowly. */
static void on_indexes(const struct store_reply *reply, void *run)
{
    if (!reply->status) {
        fail(run, reply);
        return;
    }
    if (reply->verdict != STORE_DONE)
        log_warn("cannot index the store's tables", LOG_TEXT("error", reply->error));
    finish(run, STORE_DONE, "");
}

static void succeed(struct run *run, const struct store_reply *reply)
{
    (void)reply;
    if (run->options.engine == ENGINE_BUILTIN)
        client_admin(run->client, sql_text("schema/indexes"), on_indexes, run);
    else
        finish(run, STORE_DONE, "");
}

static void add_file(struct buf *sql, const char *name)
{
    buf_add_str(sql, sql_text(name));
    end_statement(sql);
}

/* The time to live of a database on a shared server is not one user's to change. */
static void add_ttl(struct buf *sql, const struct run *run)
{
    if (run->options.endpoint->remote)
        return;
    SQL_RENDER(sql, "schema/admin#set_ttl",
               SQL_ARG_TEXT("ttl", str_of(run->options.config->data_ttl)));
    end_statement(sql);
}

/* `existing` lists the tables of a GreptimeDB, and is NULL for the built-in store. */
static void create_tables(struct run *run, const struct store_reply *existing)
{
    struct buf sql = BUF_INIT;
    if (existing)
        legacy_add_upgrade(&sql, existing->body);
    add_ttl(&sql, run);
    for (size_t i = 0; i < COUNT_OF(table_files); i++)
        add_file(&sql, table_files[i]);
    if (existing)
        add_file(&sql, "schema/sinks");
    add_ledger_rows(&sql, run->found_version);
    send_then(run, &sql, succeed);
}

static void bring_up_to_date(struct run *run)
{
    struct buf sql = BUF_INIT;
    if (run->found_version == CURRENT_VERSION && !run->options.repair) {
        add_ttl(&sql, run);
        if (sql.len > 0)
            send_then(run, &sql, succeed);
        else
            succeed(run, NULL);
    } else if (run->options.engine == ENGINE_GREPTIME) {
        SQL_RENDER(&sql, "schema/legacy#tables",
                   SQL_ARG_TEXT("database", str_of(run->options.endpoint->database)));
        send_then(run, &sql, create_tables);
    } else {
        create_tables(run, NULL);
    }
}

static void on_database_created(struct run *run, const struct store_reply *reply)
{
    (void)reply;
    bring_up_to_date(run);
}

static void create_database(struct run *run)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "schema/admin#create_database",
               SQL_ARG_FRAGMENT("database", str_of(run->options.endpoint->database)),
               SQL_ARG_TEXT("ttl", str_of(run->options.config->data_ttl)));
    run->next = on_database_created;
    client_admin_public(run->client, buf_str(&sql), on_reply, run);
    buf_release(&sql);
}

static void on_version(const struct store_reply *reply, void *arg)
{
    struct run *run = arg;
    if (reply->code == CODE_NO_DATABASE) {
        create_database(run);
        return;
    }
    if (reply->verdict != STORE_DONE && reply->code != CODE_NO_TABLE) {
        fail(run, reply);
        return;
    }
    struct span_cursor rows = result_rows(reply->body);
    struct span highest;
    if (result_next_row(&rows, &highest, 1))
        span_int(highest, &run->found_version);
    if (run->found_version < 0)
        run->found_version = 0;
    if (run->found_version <= CURRENT_VERSION) {
        bring_up_to_date(run);
        return;
    }
    struct error problem;
    error_set(&problem,
              "the store has schema version %" PRId64 ", newer than this tma1's %" PRId64
              ": upgrade tma1",
              run->found_version, CURRENT_VERSION);
    finish(run, STORE_REJECT, problem.message);
}

void schema_apply(struct client *client, const struct schema_options *options)
{
    struct run *run = xmalloc(sizeof(*run));
    *run = (struct run){.client = client, .options = *options};
    client_admin(client, sql_text("schema/admin#version"), on_version, run);
}
