/* The files are indexed afresh into a database in memory, so they are judged by the very code that
 * the daemon reads them with. */
#include "tma1/knowledge/inspect.h"

#include "memory/reconcile.h"

#include <unistd.h>

#define REPORTED_MAX 20

struct inspector {
    struct knowledge_inspection *inspection;
    struct corpus fresh;
    struct db stored;
};

static void report_rows(struct inspector *inspector, enum ailment ailment, struct db *db,
                        sqlite3_stmt *row)
{
    struct knowledge_inspection *inspection = inspector->inspection;
    while (db_next(db, row)) {
        struct str path = corpus_column(&inspector->fresh, row, 0);
        if (ailment != AILMENT_FOLDER || access(path.ptr, F_OK) < 0)
            inspection->found(ailment, path, corpus_column(&inspector->fresh, row, 1),
                              inspection->arg);
    }
}

/* Reports the first file that the stored index has otherwise, or not at all. */
static void compare(struct inspector *inspector, struct db *one, struct db *other, bool *differs)
{
    sqlite3_stmt *row = db_bind(one, "knowledge/inspect#indexed", NULL, 0);
    while (!*differs && db_next(one, row)) {
        *differs = !DB_RUN(other, "knowledge/inspect#has", TEXT_ARG(db_bytes(row, 0)),
                           TEXT_ARG(db_bytes(row, 1))) &&
                   !other->failed;
        if (*differs)
            inspector->inspection->found(AILMENT_INDEX, corpus_column(&inspector->fresh, row, 0),
                                         STR_EMPTY, inspector->inspection->arg);
    }
    db_finish(row);
}

static void inspect_stored(struct inspector *inspector)
{
    struct db *stored = &inspector->stored;
    if (access(stored->path, F_OK) < 0 ||
        (db_connect(stored, KNOWLEDGE_VERSION) == 0 && !stored->failed))
        return;
    db_script(stored, "knowledge/inspect#only_read");
    bool differs = false;
    compare(inspector, &inspector->fresh.db, stored, &differs);
    compare(inspector, stored, &inspector->fresh.db, &differs);
    report_rows(inspector, AILMENT_FOLDER, stored,
                db_bind(stored, "knowledge/inspect#folders", NULL, 0));
    report_rows(inspector, AILMENT_GARDENER, stored,
                db_bind(stored, "knowledge/inspect#gardener", NULL, 0));
    if (stored->failed)
        inspector->inspection->found(AILMENT_DATABASE, str_of(stored->path),
                                     str_of(stored->failure.message), inspector->inspection->arg);
}

void knowledge_inspect(struct knowledge_inspection *inspection)
{
    inspection->is_used = corpus_exists(inspection->data_dir);
    if (!inspection->is_used)
        return;
    struct arena arena = {0};
    struct inspector inspector = {inspection};
    struct corpus *fresh = &inspector.fresh;
    corpus_init(fresh, inspection->data_dir, inspection->home);
    corpus_begin_in_memory(fresh, clock_now_ms(), &arena);
    fresh->is_temporary = true; /* so it reads all at once, and makes no folder */
    reconcile_open(fresh);
    inspection->items =
        db_number(&fresh->db, db_bind(&fresh->db, "knowledge/inspect#count", NULL, 0));
    report_rows(&inspector, AILMENT_FILE, &fresh->db,
                CORPUS_BIND(fresh, "knowledge/inspect#problems",
                            TEXT_ARG(str_of(inspection->data_dir)), INT_ARG(REPORTED_MAX)));

    db_init(&inspector.stored, arena_printf(&arena, "%s/" KNOWLEDGE_FILE, inspection->data_dir).ptr,
            KNOWLEDGE_DAMAGE_ADVICE);
    inspect_stored(&inspector);
    db_release(&inspector.stored);
    corpus_release(fresh);
    arena_release(&arena);
}
