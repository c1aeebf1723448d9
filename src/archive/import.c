#include "tma1/archive/archive.h"

#include "layout.h"
#include "tarball.h"

#include "tma1/base/fs.h"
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

#define SCRATCH_FOLDER "scratch"

struct import {
    const struct config *given;
    struct staging staging;
    int64_t tables;
    bool is_dry_run;

    struct config config; /* with the imported settings */
    struct ledger_transfer ledger;
    struct dump_loading rows;
    struct knowledge_import knowledge;
    struct tally observations;
};

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool holds(struct import *import, const char *entry)
{
    return exists(staged(&import->staging, entry));
}

static int check_version(struct span manifest, const char *name, int64_t newest, struct error *err)
{
    int64_t version = span_int_or(span_get(manifest, name), 0);
    if (version <= newest)
        return 0;
    return error_set(err,
                     "its %s is %" PRId64 " and this release reads up to %" PRId64 "; upgrade tma1",
                     name, version, newest);
}

/* The code is ENOENT when it has none of ours. */
static int read_manifest(struct import *import, struct error *err)
{
    struct buf text = BUF_INIT;
    struct span manifest = {0};
    int rc = 0;
    if (fs_read_file(staged(&import->staging, MANIFEST_ENTRY), SMALL_ENTRY_MAX, &text, NULL) < 0 ||
        span_parse(buf_str(&text), &manifest, NULL) < 0 ||
        !span_is(span_get(manifest, "format"), ARCHIVE_FORMAT))
        rc = error_set_code(err, ENOENT, "it has no " MANIFEST_ENTRY " of 'tma1 export'");
    else if (check_version(manifest, "version", ARCHIVE_VERSION, err) < 0 ||
             check_version(manifest, "store_version", store_schema_version(), err) < 0)
        rc = -1;
    else
        import->tables = span_int_or(span_get(manifest, "tables"), 0);
    buf_release(&text);
    return rc;
}

/* A newer release may have entries that this one refuses, and its version is the better cause. */
static int unpack(struct import *import, int fd, struct error *err)
{
    struct error manifest_failure;
    int rc = tarball_unpack(fd, import->staging.folder, err);
    if (read_manifest(import, &manifest_failure) == 0 ||
        (rc < 0 && manifest_failure.code == ENOENT))
        return rc;
    return error_set(err, "%s", manifest_failure.message);
}

static int check_telemetry(struct import *import, struct error *err)
{
    struct staging *staging = &import->staging;
    const char *ledger = staged(staging, LEDGER_ENTRY);
    int64_t version;
    if (import->tables != 0 && !exists(ledger))
        return error_set(err, "it lacks '" LEDGER_ENTRY "'");
    if (exists(ledger) && (db_examine(ledger, INT32_MAX, &version, err) < 0 ||
                           ledger_survey(ledger, &import->ledger, err) < 0))
        return -1;
    for (int64_t number = 1; number <= import->tables; number++) {
        const char *entry =
            arena_printf(&staging->arena, TELEMETRY_FOLDER "/%" PRId64 DUMP_SUFFIX, number).ptr;
        if (dump_check(staged(staging, entry), err) < 0)
            return error_wrap(err, "its entry '%s'", entry);
    }
    return 0;
}

static int check_contents(struct import *import, struct error *err)
{
    struct staging *staging = &import->staging;
    const char *docket = staged(staging, DOCKET_ENTRY), *settings = staged(staging, SETTINGS_ENTRY);
    int64_t version;
    if (settings_copy_portable(settings, settings, err) < 0 ||
        knowledge_check_copy(staging->folder, err) < 0 ||
        (exists(docket) && db_examine(docket, DOCKET_VERSION, &version, err) < 0))
        return -1;
    return check_telemetry(import, err);
}

struct import *import_open(const struct config *config, int fd, struct error *err)
{
    struct import *import = xcalloc(1, sizeof(*import));
    import->given = config;
    if (staging_open(&import->staging, config->data_dir, err) == 0 &&
        unpack(import, fd, err) == 0 && check_contents(import, err) == 0 &&
        fs_make_dirs(staged(&import->staging, SCRATCH_FOLDER), err) == 0)
        return import;
    import_close(import);
    return NULL;
}

bool import_has_store(const struct import *import)
{
    return ledger_exists(import->given->data_dir);
}

void import_close(struct import *import)
{
    if (!import)
        return;
    buf_release(&import->knowledge.collisions);
    ledger_transfer_release(&import->ledger);
    config_release(&import->config);
    staging_close(&import->staging);
    free(import);
}

static int take_file(struct import *import, const char *name, bool is_wanted, struct writer *out,
                     struct error *err)
{
    const char *source = staged(&import->staging, name),
               *target = in_data_dir(&import->staging, name);
    if (!exists(source))
        return 0;
    bool is_taken = is_wanted && !exists(target);
    write_text(out, name, is_taken ? STR("taken") : STR("left"));
    if (!is_taken || import->is_dry_run)
        return 0;
    struct buf text = BUF_INIT;
    int rc = fs_read_file(source, SMALL_ENTRY_MAX, &text, err);
    if (rc == 0)
        rc = fs_replace_file(target, buf_str(&text), err);
    buf_release(&text);
    return rc;
}

/* A directory with telemetry keeps its settings, since a shorter time to live would delete it. */
static int take_settings(struct import *import, struct writer *out, struct error *err)
{
    bool is_new =
        !import_has_store(import) && !exists(in_data_dir(&import->staging, SETTINGS_ENTRY));
    write_open(out, "settings", '{');
    int rc = take_file(import, SETTINGS_ENTRY, is_new, out, err);
    for (const char *const *name = carried_files; rc == 0 && *name; name++)
        rc = take_file(import, *name, true, out, err);
    write_close(out, '}');
    const char *settings = (is_new ? staged : in_data_dir)(&import->staging, SETTINGS_ENTRY);
    if (rc < 0 || config_load_with(&import->config, settings, err) < 0)
        return -1;
    /* The export's own settings let what it holds stay, so a restore is whole. */
    if (is_new)
        import->config.privacy = import->given->privacy;
    import->config.temporary = true;
    import->config.store_port = 0;
    return 0;
}

static int take_knowledge(struct import *import, struct error *err)
{
    struct staging *staging = &import->staging;
    import->knowledge = (struct knowledge_import){
        &import->config,
        staging->folder,
        staged(staging, SCRATCH_FOLDER),
        import->is_dry_run,
    };
    if (holds(import, DOCKET_ENTRY) &&
        docket_merge(&import->config.docket, staged(staging, DOCKET_ENTRY), import->is_dry_run,
                     &import->observations, err) < 0)
        return -1;
    return knowledge_import(&import->knowledge, err);
}

static int take_telemetry(struct import *import, struct error *err)
{
    struct staging *staging = &import->staging;
    struct ledger_transfer *ledger = &import->ledger;
    const char *path = staged(staging, LEDGER_ENTRY);
    if (!exists(path))
        return 0;
    struct config ledgers = import->config;
    if (import->is_dry_run) {
        ledgers.data_dir = (char *)staged(staging, SCRATCH_FOLDER);
        if (ledger_copy_for_rehearsal(import->config.data_dir, ledgers.data_dir, err) < 0)
            return -1;
    }
    if (ledger_import(&ledgers, path, ledger, err) < 0)
        return -1;
    import->rows = (struct dump_loading){
        .config = &import->config,
        .folder = staged(staging, TELEMETRY_FOLDER),
        .tables = import->tables,
        .is_dry_run = import->is_dry_run,
        .has_no_store = import->is_dry_run && !import_has_store(import),
        .from = ledger->from,
        .to = ledger->to,
        .superseded = &ledger->superseded,
    };
    return ledger_load_dump(&ledgers, ledger, &import->rows, err);
}

static void write_tally(struct writer *out, const char *name, struct tally tally)
{
    write_open(out, name, '{');
    write_int(out, "added", tally.added);
    write_int(out, "known", tally.known);
    write_close(out, '}');
}

static void write_outcome(struct writer *out, const struct import *import)
{
    write_open(out, "counts", '{');
    write_tally(out, "memories", import->knowledge.memories);
    write_tally(out, "notes", import->knowledge.notes);
    write_tally(out, "records", import->knowledge.records);
    write_tally(out, "observations", import->observations);
    write_tally(out, "sessions", import->ledger.sessions);
    write_tally(out, "calls", import->ledger.calls);
    write_tally(out, "tool_calls", import->ledger.tool_calls);
    write_tally(out, "rows", import->rows.counts.rows);
    write_close(out, '}');
    write_int(out, "expired_rows", import->rows.counts.expired);
    write_int(out, "withheld_sessions", import->ledger.withheld_sessions);
    write_int(out, "withheld_rows", import->rows.counts.withheld);
    write_text(out, "data_ttl", str_of(import->config.data_ttl));
    write_open(out, "collisions", '[');
    for (struct str rest = buf_str(&import->knowledge.collisions), path;
         str_split(&rest, '\n', &path);)
        write_text(out, NULL, path);
    write_close(out, ']');
}

int import_apply(struct import *import, bool is_dry_run, struct writer *out, struct error *err)
{
    import->is_dry_run = is_dry_run;
    write_bool(out, "dry_run", is_dry_run);
    if (take_settings(import, out, err) < 0 ||
        (is_dry_run ? config_recall_last_run : config_follow_last_run)(&import->config, err) < 0)
        return -1;
    if (take_knowledge(import, err) < 0 || take_telemetry(import, err) < 0)
        return is_dry_run ? -1 : error_wrap(err, "stopped partway, and can be run again");
    write_outcome(out, import);
    return 0;
}
