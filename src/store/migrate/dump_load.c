#include "tma1/store/dump.h"

#include "../choice.h"
#include "dump_file.h"
#include "held.h"
#include "values.h"

#include "tma1/base/clock.h"
#include "tma1/base/hash.h"

#include <inttypes.h>
#include <stdlib.h>

#define BATCH_BYTES ((size_t)1024 * 1024)

struct table_load {
    struct dump_loading *loading;
    struct link *store; /* NULL when there is none */
    struct dump_file file;
    struct str *names; /* of its columns */
    struct held_rows held;
    bool is_shaped;
    struct buf values;
    struct arena arena; /* for one row */
};

/* NULL when the table has no such column. */
static struct span *cell_of(struct dump_file *file, const char *name)
{
    const struct shape_column *column = shape_find(&file->shape, name);
    return column ? &file->cells[column - file->shape.columns] : NULL;
}

static struct span string_of(struct arena *arena, struct str text)
{
    struct buf json = BUF_INIT;
    json_add_string(&json, text);
    text = arena_take(arena, &json);
    return (struct span){text.ptr, text.len};
}

static void change_owner(struct table_load *load)
{
    const struct dump_loading *loading = load->loading;
    struct span *host = cell_of(&load->file, "host"), *user = cell_of(&load->file, "user");
    if (host && user && str_equal(span_text(&load->arena, *host), loading->from.host) &&
        str_equal(span_text(&load->arena, *user), loading->from.user)) {
        *host = string_of(&load->arena, loading->to.host);
        *user = string_of(&load->arena, loading->to.user);
    }
}

/* The Go TMA1 appended rows without ids, and those of one millisecond would merge into one. */
static void give_id(struct table_load *load, struct span *id)
{
    char digits[HASH_TEXT_SIZE];
    struct hash hash = {0};
    hash_add(&hash, buf_str(&load->file.line));
    *id = string_of(&load->arena, hash_format(hash, digits));
}

static int64_t time_ms_of(const struct dump_file *file)
{
    const struct shape_column *column = shape_time(&file->shape);
    int64_t time = span_int_or(file->cells[column - file->shape.columns], 0);
    if (str_contains(column->type_name, "Nano"))
        return time / NS_PER_MS;
    if (str_contains(column->type_name, "Micro"))
        return time / MS_PER_SECOND;
    if (str_contains(column->type_name, "Milli"))
        return time;
    return time > INT64_MAX / MS_PER_SECOND ? INT64_MAX : time < 0 ? 0 : time * MS_PER_SECOND;
}

static bool is_known(struct table_load *load)
{
    struct dump_file *file = &load->file;
    if (held_take(&load->held, file->cells))
        return true;
    struct span *id = cell_of(file, RECORD_ID_COLUMN);
    if (!id || !str_starts(file->shape.name, "tma1_"))
        return false;
    if (span_raw(*id).len > 0)
        return str_is(file->shape.name, "tma1_hook_events") &&
               map_get(load->loading->superseded, span_text(&load->arena, *id));
    give_id(load, id);
    return held_take(&load->held, file->cells);
}

static int send_values(struct table_load *load, struct error *err)
{
    const struct shape *shape = &load->file.shape;
    if (load->values.len == 0)
        return 0;
    if (!load->is_shaped && shape_apply(shape, load->store, err) < 0)
        return -1;
    load->is_shaped = true;
    int rc = values_insert(load->store, shape, buf_str(&load->values), err);
    buf_clear(&load->values);
    return rc;
}

static int take_row(struct table_load *load, struct error *err)
{
    struct dump_loading *loading = load->loading;
    const struct shape *shape = &load->file.shape;
    struct dump_row row = {shape->name, time_ms_of(&load->file), load->names, load->file.cells,
                           shape->column_count};
    arena_clear(&load->arena);
    if (!loading->admits(loading->arg, &row)) {
        loading->counts.withheld++;
        return 0;
    }
    if (is_known(load)) {
        loading->counts.rows.known++;
        return 0;
    }
    int64_t ttl_ms = loading->config->data_ttl_ms;
    if (ttl_ms != 0 && row.time_ms < clock_now_ms() - ttl_ms) {
        loading->counts.expired++;
        return 0;
    }
    loading->counts.rows.added++;
    if (loading->is_dry_run)
        return 0;
    if (str_starts(shape->name, "tma1_"))
        change_owner(load);
    buf_add_cstr(&load->values, load->values.len > 0 ? ",\n" : "");
    values_add_row(&load->values, shape, load->file.cells);
    return load->values.len >= BATCH_BYTES ? send_values(load, err) : 0;
}

static int take_rows(struct table_load *load, struct error *err)
{
    if (held_load(&load->held, &load->file.shape, load->store, err) < 0)
        return -1;
    const struct shape *shape = &load->file.shape;
    load->names = xcalloc(shape->column_count, sizeof(*load->names));
    for (size_t i = 0; i < shape->column_count; i++)
        load->names[i] = shape->columns[i].name;
    int found;
    while ((found = dump_file_next(&load->file, err)) > 0) {
        if (take_row(load, err) < 0)
            return -1;
    }
    return found < 0 ? -1 : send_values(load, err);
}

static int load_tables(struct dump_loading *loading, struct link *store, struct error *err)
{
    int rc = 0;
    for (int64_t number = 1; rc == 0 && number <= loading->tables; number++) {
        struct table_load load = {loading, store};
        char *path = xasprintf("%s/%" PRId64 DUMP_SUFFIX, loading->folder, number);
        rc = dump_file_open(&load.file, path, err);
        if (rc == 0 && take_rows(&load, err) < 0)
            rc = error_wrap(err, "cannot fill the table '%s'", load.file.shape.name.ptr);
        free(path);
        free(load.names);
        arena_release(&load.arena);
        buf_release(&load.values);
        held_release(&load.held);
        dump_file_close(&load.file);
    }
    return rc;
}

/* A command's store is only a stand-in, and the first daemon could choose the other engine. */
static int keep_engine(const struct link *store, struct error *err)
{
    struct choice choice;
    if (store->config.greptime.url)
        return 0;
    if (choice_load(&store->config, &choice, err) < 0)
        return -1;
    if (choice.engine != ENGINE_AUTO)
        return 0;
    choice.engine = link_engine(store);
    str_copy(choice.reason, sizeof(choice.reason), STR("'tma1 import' filled it"));
    return choice_save(&store->config, &choice, err);
}

int dump_load(struct dump_loading *loading, struct error *err)
{
    if (loading->has_no_store || loading->tables == 0)
        return load_tables(loading, NULL, err);
    uv_loop_t loop;
    int rc = uv_loop_init(&loop);
    if (rc < 0)
        return error_set(err, "cannot start an event loop: %s", uv_strerror(rc));
    struct link store = {&loop};
    rc = link_open_own(&store, loading->config, err);
    if (rc == 0 && !loading->is_dry_run)
        rc = keep_engine(&store, err);
    if (rc == 0)
        rc = load_tables(loading, &store, err);
    link_close(&store);
    uv_run(&loop, UV_RUN_DEFAULT);
    if (uv_loop_close(&loop) < 0)
        abort(); /* a handle was left open */
    return rc;
}
