#include "rig.h"

#include "../../src/ingest/snapshot.h"
#include "fuzz.h"

#include "tma1/base/clock.h"

#include <stdio.h>
#include <stdlib.h>

#define INPUTS_PER_STORE 2000
#define READ_BUDGET_BYTES (INT64_C(1) << 30)

static struct outbox outbox;
static struct merger merger;
static struct rig_store kept_store;
static int inputs;

static void require(bool holds, const struct error *err)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s\n", err->message);
    abort();
}

void rig_store_close(struct rig_store *store)
{
    if (!store->catalog)
        return;
    reader_release(&store->reader);
    catalog_close(store->catalog);
    (void)remove(store->path);
    free(store->path);
    *store = (struct rig_store){0};
}

void rig_store_open(struct rig_store *store, const char *name)
{
    struct error err;
    rig_store_close(store);
    store->path = xasprintf("%s/%s", scratch_folder(), name);
    store->catalog = catalog_open(store->path, &err);
    require(store->catalog, &err);
    store->reader.path = store->path;
}

int rig_store_run(struct rig_store *store, struct str sql, int64_t limit_ms, struct error *err)
{
    struct buf reply = BUF_INIT;
    struct batch batch = {
        .catalog = batch_writes(sql) ? store->catalog : NULL,
        .reader = &store->reader,
        .deadline = {clock_steady_ms() + limit_ms},
        .max_rows = 100,
        .output = &reply,
    };
    buf_add_char(&reply, '[');
    int rc = batch_run(&batch, sql, err);
    buf_add_char(&reply, ']');
    assert(rc < 0 || is_clean_json(buf_str(&reply)));
    buf_release(&reply);
    return rc;
}

static void store_must_take(struct str sql)
{
    struct error err;
    require(rig_store_run(&kept_store, sql, MS_PER_DAY, &err) == 0, &err);
}

struct catalog *rig_catalog(void)
{
    return kept_store.catalog;
}

static void open_ledger(void)
{
    struct error err;
    char *path = xasprintf("%s/" LEDGER_FILE, scratch_folder());
    merger = (struct merger){ledger_open(path, &err), &outbox, .home = STR("/home/dev")};
    free(path);
    require(merger.ledger, &err);
    merger.prices = prices_load(NULL, &err);
    require(merger.prices, &err);
}

struct merger *rig_begin(void)
{
    if (!merger.ledger)
        open_ledger();
    if (inputs++ % INPUTS_PER_STORE == 0) {
        rig_store_open(&kept_store, "rows.db");
        store_must_take(sql_text("schema/events"));
        store_must_take(sql_text("schema/model"));
    }
    outbox = (struct outbox){merger.ledger, TO_STORE};
    db_begin(&merger.ledger->db);
    return &merger;
}

static void send_entry(const struct outbox_entry *entry)
{
    struct buf sql = BUF_INIT;
    buf_add_cstr(&sql, entry->head);
    struct str rest = buf_str(&entry->body), row;
    while (str_split(&rest, '\0', &row)) {
        buf_add_str(&sql, row);
        buf_add_char(&sql, rest.len > 0 ? ',' : ' ');
    }
    assert(is_clean_text(buf_str(&sql)));
    store_must_take(buf_str(&sql));
    buf_release(&sql);
}

void rig_end(void)
{
    struct error err;
    merger_flush(&merger);
    struct outbox_entry *entries = outbox_take(&outbox, SIZE_MAX);
    require(db_check(&merger.ledger->db, &err) == 0, &err);
    for (const struct outbox_entry *entry = entries; entry; entry = entry->next)
        send_entry(entry);
    outbox_entries_free(entries);
    db_rollback(&merger.ledger->db);
    records_release(&merger.news.records);
    merger.news = (struct news){0};
}

static bool fits(struct str text, size_t max_bytes)
{
    return text.len <= max_bytes && is_clean_text(text);
}

static bool is_list(struct str text)
{
    return text.len == 0 || (is_clean_json(text) && text.ptr[0] == '[');
}

static void check_tokens(const struct tokens *tokens)
{
    assert(tokens->input >= 0 && tokens->output >= 0 && tokens->reasoning >= 0);
    assert(tokens->cache_read >= 0 && tokens->cache_write >= 0);
}

static void check_record(const struct record *record)
{
    assert(is_clean_text(record->origin.session_id) && is_clean_text(record->origin.cwd));
    if (record->kind == RECORD_CALL) {
        check_tokens(&record->call.tokens);
        assert(is_clean_text(record->call.model) && is_clean_text(record->call.error));
        assert(record->call.reported_cost.value >= 0);
    } else if (record->kind == RECORD_COUNTER) {
        check_tokens(&record->counter.tokens);
    } else if (record->kind == RECORD_TOOL) {
        const struct tool *tool = &record->tool;
        assert(is_list(tool->files) && is_list(tool->failed_tests) && is_list(tool->error_places));
        assert(is_clean_text(tool->command) && is_clean_text(tool->patch));
        assert(tool->lines_added.value >= 0 && tool->lines_removed.value >= 0);
    } else if (record->kind == RECORD_MESSAGE) {
        assert(fits(record->message.content, MESSAGE_MAX));
    } else if (record->kind == RECORD_EVENT) {
        assert(fits(record->event.tool_input, TOOL_INPUT_MAX));
        assert(fits(record->event.tool_result, TOOL_RESULT_MAX));
        assert(record->event.metadata.len == 0 || is_clean_json(record->event.metadata));
    }
}

void rig_check(const struct records *records, void *unused)
{
    (void)unused;
    for (const struct record *record = records->first; record; record = record->next)
        check_record(record);
}

static void read_to_end(struct reading *reading, int64_t budget)
{
    struct portion portion = {0};
    while (!portion.is_last) {
        reading_decode(reading, &budget, &portion);
        reading_merge(reading, &portion, rig_check, NULL);
    }
    portion_release(&portion);
}

static void read_pass(const struct agent *agent, const char *path, enum pass pass)
{
    struct error err = {0};
    int64_t budget = READ_BUDGET_BYTES;
    if (agent_file_form(agent, str_of(path)) != FILE_LINES) {
        struct snapshot snapshot = {&merger, agent, path, pass, budget, .seen = rig_check};
        (void)snapshot_take(&snapshot, &err);
        return;
    }
    struct reading *reading = reading_open(&merger, agent, path, pass, &err);
    if (reading)
        read_to_end(reading, budget);
    reading_close(reading);
}

const struct agent *rig_agent(struct str heading, struct str *path)
{
    struct str name = STR_EMPTY;
    *path = heading;
    str_split(path, ' ', &name);
    /* Such a file would be read by asking a running editor. */
    return str_ends(*path, ".pb") ? NULL : agent_named(name);
}

void rig_read_file(struct str heading, struct str content)
{
    struct str name;
    const struct agent *agent = rig_agent(heading, &name);
    char *path = agent ? scratch_write(name, content) : NULL;
    if (!path)
        return;
    if (agent_file_form(agent, str_of(path)) != FILE_IGNORED) {
        rig_begin();
        for (enum pass pass = 0; pass < PASS_COUNT; pass++)
            read_pass(agent, path, pass);
        rig_end();
    }
    scratch_delete(path);
}
