#include "tma1/store/migrate.h"

#include "../choice.h"
#include "../greptime/standalone.h"
#include "../launch.h"
#include "copy.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define BUILTIN_FILE LAUNCH_DATA_HOME "/store.db"
#define TABLE_ATTEMPTS 3
#define RETRY_DELAY_MS 500

static int check_possible(const struct config *config, struct error *err)
{
    struct choice choice;
    if (config->greptime.url)
        return error_set(err, "cannot copy to the server in TMA1_GREPTIMEDB_URL, only to a "
                              "GreptimeDB that tma1 supervises");
    if (choice_load(config, &choice, err) < 0)
        return -1;
    if (choice.engine == ENGINE_GREPTIME)
        return error_set(err, "'%s' already uses GreptimeDB", config->data_dir);
    char *path = config_path(config, BUILTIN_FILE);
    int rc = access(path, F_OK) < 0 ? error_errno(err, "no built-in store at '%s'", path) : 0;
    free(path);
    return rc;
}

/* Rows from an earlier time on GreptimeDB are not ours to discard. */
static int check_target_empty(struct migration *migration, struct str list, struct error *err)
{
    struct span_cursor tables = result_rows(list);
    struct shape shape;
    int rc = 0;
    while (rc == 0 && shape_next(&tables, &shape)) {
        int64_t rows;
        rc = shape_count(&shape, &migration->target, &rows, err);
        if (rc == 0 && rows > 0)
            rc = error_set(err,
                           "GreptimeDB already holds rows of its own, in '%s'; to go back to "
                           "them, start the daemon with TMA1_ENGINE=greptime",
                           shape.name.ptr);
        shape_release(&shape);
    }
    return rc;
}

static int copy_with_retries(struct migration *migration, struct shape *shape, struct error *err)
{
    if (shape_read_columns(shape, &migration->source, err) < 0)
        return -1;
    for (unsigned attempt = 1; copy_table(migration, shape, err) < 0; attempt++) {
        if (err->code != EAGAIN || attempt == TABLE_ATTEMPTS)
            return error_wrap(err, "cannot copy '%s'", shape->name.ptr);
        uv_sleep(attempt * RETRY_DELAY_MS);
    }
    return 0;
}

static int copy_tables(struct migration *migration, struct error *err)
{
    struct buf sql = BUF_INIT;
    buf_add_str(&sql, sql_text("migrate/tables#list"));
    if (link_run(&migration->source, &sql, err) < 0)
        return -1;
    char *list = buf_detach(&migration->source.reply);
    int rc = 0;
    if (migration->journal.text.len == 0) {
        rc = check_target_empty(migration, str_of(list), err);
        if (rc == 0)
            rc = journal_create(&migration->journal, err);
    }
    struct span_cursor tables = result_rows(str_of(list));
    struct shape shape;
    while (rc == 0 && shape_next(&tables, &shape)) {
        rc = copy_with_retries(migration, &shape, err);
        shape_release(&shape);
    }
    free(list);
    return rc;
}

/* The source starts first, which records it as the engine where none was: GreptimeDB's data
 * would otherwise decide that choice while it is half a copy. */
static int copy_store(const struct config *config, const struct migrate_hooks *hooks,
                      struct error *err)
{
    uv_loop_t loop;
    int rc = uv_loop_init(&loop);
    if (rc < 0)
        return error_set(err, "cannot start an event loop: %s", uv_strerror(rc));
    struct migration migration = {{&loop, hooks}, {&loop, hooks}, .hooks = hooks};
    rc = journal_load(&migration.journal, config, err);
    if (rc == 0)
        rc = link_open(&migration.source, config, ENGINE_BUILTIN, err);
    if (rc == 0)
        rc = link_open(&migration.target, config, ENGINE_GREPTIME, err);
    if (rc == 0)
        rc = copy_tables(&migration, err);
    link_close(&migration.target);
    link_close(&migration.source);
    journal_release(&migration.journal);
    uv_run(&loop, UV_RUN_DEFAULT);
    if (uv_loop_close(&loop) < 0)
        abort(); /* a handle was left open */
    return rc;
}

int migrate_to_greptime(const struct config *config, const struct migrate_hooks *hooks,
                        struct error *err)
{
    struct choice choice;
    if (check_possible(config, err) < 0 || copy_store(config, hooks, err) < 0 ||
        choice_load(config, &choice, err) < 0)
        return -1;
    choice.engine = ENGINE_GREPTIME;
    str_copy(choice.reason, sizeof(choice.reason), STR("'tma1 migrate' moved the data to it"));
    if (choice_save(config, &choice, err) < 0)
        return -1;
    journal_remove(config);
    return 0;
}

const char *migrate_left_behind(const struct config *config, bool is_builtin)
{
    char *path = config_path(config, BUILTIN_FILE);
    bool has_builtin = !is_builtin && access(path, F_OK) == 0;
    free(path);
    bool has_greptime = (is_builtin || config->greptime.url) && standalone_has_data(config);
    if (has_builtin && has_greptime)
        return "the stores used earlier, in " LAUNCH_DATA_HOME "/";
    if (has_builtin)
        return "the built-in store used earlier, " BUILTIN_FILE;
    return has_greptime ? "the files of the GreptimeDB used earlier, in " LAUNCH_DATA_HOME "/"
                        : NULL;
}
