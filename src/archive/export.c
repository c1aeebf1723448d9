#include "tma1/archive/archive.h"

#include "layout.h"
#include "tarball.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/version.h"
#include "tma1/config/settings.h"
#include "tma1/ingest/transfer.h"
#include "tma1/knowledge/docket.h"
#include "tma1/knowledge/knowledge.h"
#include "tma1/knowledge/transfer.h"
#include "tma1/store/db.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct export
{
    const struct export_order *order;
    struct staging staging;
    struct tarball_entry *entries;
    size_t count;
    size_t capacity;

    int64_t memories;
    int64_t notes;
    int64_t observations;
    struct ledger_transfer ledger;
    struct dump_counts dump;
};

/* Returns `source`, which must outlive the export. */
static const char *add_entry(struct export *export, const char *name, const char *source)
{
    export->entries =
        xgrow(export->entries, &export->capacity, export->count + 1, sizeof(*export->entries));
    export->entries[export->count++] =
        (struct tarball_entry){arena_copy(&export->staging.arena, str_of(name)).ptr, source};
    return source;
}

/* Returns the path at which the entry is to be made. */
static const char *add_staged(struct export *export, const char *name)
{
    return add_entry(export, name, staged(&export->staging, name));
}

static int add_settings(struct export *export, struct error *err)
{
    struct staging *staging = &export->staging;
    for (const char *const *name = carried_files; *name; name++)
        add_entry(export, *name, in_data_dir(staging, *name));
    return settings_copy_portable(in_data_dir(staging, SETTINGS_ENTRY),
                                  add_staged(export, SETTINGS_ENTRY), err);
}

static int add_item(void *arg, const char *path, struct error *err)
{
    (void)err;
    struct export *export = arg;
    ++*(str_starts(str_of(path), NOTES_FOLDER) ? &export->notes : &export->memories);
    add_entry(export, path, in_data_dir(&export->staging, path));
    return 0;
}

static int add_databases(struct export *export, struct error *err)
{
    const char *knowledge = in_data_dir(&export->staging, KNOWLEDGE_FILE);
    if (access(knowledge, F_OK) == 0 &&
        db_snapshot(knowledge, add_staged(export, KNOWLEDGE_FILE), err) < 0)
        return -1;
    struct docket_config copy = {xstrdup(add_staged(export, DOCKET_ENTRY))};
    int rc = docket_snapshot(&export->order->config->docket, copy.path, err);
    export->observations = docket_check(&copy).observations;
    free(copy.path);
    return rc < 0 && err->code != ENOENT ? -1 : 0;
}

static int add_telemetry(struct export *export, struct error *err)
{
    const struct export_order *order = export->order;
    const char *ledger = add_staged(export, LEDGER_ENTRY);
    if (ledger_export(order->config->data_dir, ledger, err) < 0 ||
        ledger_survey(ledger, &export->ledger, err) < 0 ||
        dump_write(order->store, order->is_store_shared ? &export->ledger.from : NULL,
                   staged(&export->staging, TELEMETRY_FOLDER), &export->dump, err) < 0)
        return -1;
    for (int64_t number = 1; number <= export->dump.tables; number++)
        add_staged(export, arena_printf(&export->staging.arena,
                                        TELEMETRY_FOLDER "/%" PRId64 DUMP_SUFFIX, number)
                               .ptr);
    return 0;
}

static void write_counts(struct writer *out, const struct export *export)
{
    write_open(out, "counts", '{');
    write_int(out, "memories", export->memories);
    write_int(out, "notes", export->notes);
    write_int(out, "observations", export->observations);
    write_int(out, "sessions", export->ledger.sessions.added);
    write_int(out, "calls", export->ledger.calls.added);
    write_int(out, "tool_calls", export->ledger.tool_calls.added);
    write_int(out, "rows", export->dump.rows);
    write_close(out, '}');
}

static int write_manifest(const struct export *export, const char *path, struct error *err)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "format", STR(ARCHIVE_FORMAT));
    write_int(&out, "version", ARCHIVE_VERSION);
    write_text(&out, "release", str_of(tma1_version));
    write_time(&out, "created", clock_now_ms());
    write_int(&out, "store_version", store_schema_version());
    write_int(&out, "tables", export->dump.tables);
    write_counts(&out, export);
    write_close(&out, '}');
    buf_add_char(&out.text, '\n');
    int rc = fs_replace_file(path, buf_str(&out.text), err);
    buf_release(&out.text);
    return rc;
}

static int gather(struct export *export, struct error *err)
{
    const struct export_order *order = export->order;
    if (staging_open(&export->staging, order->config->data_dir, err) < 0)
        return -1;
    const char *manifest = add_staged(export, MANIFEST_ENTRY);
    if (add_settings(export, err) < 0 || (order->store && add_telemetry(export, err) < 0) ||
        (order->with_databases && add_databases(export, err) < 0) ||
        knowledge_each_item(order->config->data_dir, add_item, export, err) < 0)
        return -1;
    return write_manifest(export, manifest, err);
}

int archive_export(const struct export_order *order, struct writer *out, struct error *err)
{
    struct export export = {order};
    int rc = gather(&export, err);
    if (rc == 0)
        rc = tarball_pack(order->fd, export.entries, export.count, err);
    write_counts(out, &export);
    free(export.entries);
    ledger_transfer_release(&export.ledger);
    staging_close(&export.staging);
    return rc;
}
