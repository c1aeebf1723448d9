#include "tma1/ingest/transfer.h"

#include "identity.h"
#include "merge/absorb.h"
#include "merge/screen.h"
#include "pump_state.h"

#include "tma1/base/fs.h"

#include <stdlib.h>
#include <unistd.h>

void ledger_transfer_release(struct ledger_transfer *transfer)
{
    map_release(&transfer->superseded, NULL);
    map_release(&transfer->curtailed, NULL);
    arena_release(&transfer->arena);
    *transfer = (struct ledger_transfer){0};
}

static char *ledger_path(const char *data_dir)
{
    return xasprintf("%s/" LEDGER_FILE, data_dir);
}

bool ledger_exists(const char *data_dir)
{
    char *path = ledger_path(data_dir);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static int copy_ledger(const char *data_dir, const char *target, struct error *err)
{
    char *path = ledger_path(data_dir);
    int rc = db_snapshot(path, target, err);
    free(path);
    return rc;
}

int ledger_export(const char *data_dir, const char *path, struct error *err)
{
    struct ledger *copy = copy_ledger(data_dir, path, err) == 0 ? ledger_open(path, err) : NULL;
    if (!copy)
        return -1;
    db_script(&copy->db, "ledger/transfer#strip");
    int rc = db_check(&copy->db, err);
    ledger_close(copy);
    return rc;
}

static struct str kept_text(struct arena *arena, struct ledger *ledger, const char *name)
{
    char *text = ledger_get_text(ledger, name);
    struct str kept = arena_copy(arena, str_of(text));
    free(text);
    return kept;
}

static struct row_owner owner_of(struct arena *arena, struct ledger *ledger)
{
    return (struct row_owner){kept_text(arena, ledger, "host"), kept_text(arena, ledger, "user")};
}

int ledger_survey(const char *path, struct ledger_transfer *transfer, struct error *err)
{
    struct absorption absorption = {ledger_open(path, err), transfer};
    if (!absorption.from)
        return -1;
    transfer->from = owner_of(&transfer->arena, absorption.from);
    while (merger_absorb(NULL, &absorption))
        continue;
    int rc = db_check(&absorption.from->db, err);
    ledger_close(absorption.from);
    return rc;
}

/* The ids of a team's usage rows hold both names, so under new ones its sums would double. */
static int take_over_owner(const struct config *config, const struct row_owner *owner,
                           struct error *err)
{
    char *path = ledger_path(config->data_dir);
    struct ledger *ledger = ledger_open(path, err);
    free(path);
    if (!ledger)
        return -1;
    db_begin(&ledger->db);
    identity_adopt(ledger, config, owner->host, owner->user);
    int rc = db_commit(&ledger->db, err);
    ledger_close(ledger);
    return rc;
}

static int absorb(struct pump *pump, struct absorption *absorption, struct error *err)
{
    for (bool has_more = true; has_more;) {
        pump_begin(pump);
        has_more = merger_absorb(&pump->merger, absorption);
        if (pump_commit(pump, err) < 0)
            return -1;
    }
    return db_check(&absorption->from->db, err);
}

int ledger_import(const struct config *config, const char *path, struct ledger_transfer *transfer,
                  struct error *err)
{
    transfer->sessions = transfer->calls = transfer->tool_calls = (struct tally){0};
    if (take_over_owner(config, &transfer->from, err) < 0)
        return -1;
    struct pump *pump = pump_open(config, NULL, "", (struct journal_mark){0}, err);
    struct absorption absorption = {pump ? ledger_open(path, err) : NULL, transfer};
    int rc = absorption.from ? absorb(pump, &absorption, err) : -1;
    if (rc == 0)
        transfer->to = owner_of(&transfer->arena, pump->ledger);
    absorption_release(&absorption);
    ledger_close(absorption.from);
    pump_close(pump);
    return rc;
}

int ledger_load_dump(const struct config *config, const struct ledger_transfer *transfer,
                     struct dump_loading *loading, struct error *err)
{
    struct pump *pump = pump_open(config, NULL, "", (struct journal_mark){0}, err);
    if (!pump)
        return -1;
    struct screen screen = {&pump->merger, transfer};
    struct dump_loading screened = *loading;
    screened.admits = screen_admits;
    screened.arg = &screen;
    int rc = dump_load(&screened, err);
    loading->counts = screened.counts;
    screen_release(&screen);
    merger_flush(&pump->merger);
    if (rc == 0)
        rc = db_check(&pump->ledger->db, err);
    pump_close(pump);
    return rc;
}

int ledger_copy_for_rehearsal(const char *data_dir, const char *folder, struct error *err)
{
    struct forgotten forgotten = {0};
    char *copy = ledger_path(folder);
    int rc = ledger_exists(data_dir) ? copy_ledger(data_dir, copy, err) : 0;
    if (rc == 0)
        rc = forgotten_load(&forgotten, data_dir, true, err);
    if (rc == 0)
        rc = forgotten_save(&forgotten, folder, err);
    forgotten_release(&forgotten);
    free(copy);
    return rc;
}
