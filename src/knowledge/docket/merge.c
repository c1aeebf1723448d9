#include "file.h"

int docket_merge(const struct docket_config *docket, const char *path, bool is_dry_run,
                 struct tally *observations, struct error *err)
{
    struct db db;
    int rc = docket_open(&db, docket, !is_dry_run, err);
    if (rc == 0) {
        db_begin(&db);
        DB_RUN(&db, "docket/merge#attach", TEXT_ARG(str_of(path)));
        int64_t offered = db_number(&db, db_bind(&db, "docket/merge#count", NULL, 0));
        db_script(&db, "docket/merge#observations");
        observations->added = sqlite3_changes(db.handle);
        observations->known = offered - observations->added;
        db_script(&db, "docket/merge#redactions");
        rc = is_dry_run ? db_check(&db, err) : docket_commit(&db, err);
    }
    db_release(&db);
    return rc;
}
