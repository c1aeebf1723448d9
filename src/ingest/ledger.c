#include "ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LEDGER_VERSION 1
#define DAMAGE_ADVICE "tma1 sets it aside and rebuilds it"

static void open_to_write(struct db *db)
{
    db_create(db);
    int64_t version = db_connect(db, LEDGER_VERSION);
    db_script(db, "ledger/schema#open");
    if (version == 0)
        db_script(db, "ledger/schema#create");
}

/* Not read-only to SQLite, which would then leave its -wal and -shm files behind. */
static void open_to_read(struct db *db)
{
    bool is_empty = access(db->path, F_OK) < 0 || db_connect(db, LEDGER_VERSION) == 0;
    if (is_empty && !db->failed) {
        error_set_code(&db->failure, ENODATA, "there is no ledger in '%s' yet", db->path);
        db->failed = true;
    }
    db_script(db, "ledger/schema#only_read");
}

static struct ledger *open_with(void (*opener)(struct db *db), const char *path, struct error *err)
{
    struct ledger *ledger = xcalloc(1, sizeof(*ledger));
    db_init(&ledger->db, path, DAMAGE_ADVICE);
    opener(&ledger->db);
    if (db_check(&ledger->db, err) == 0)
        return ledger;
    ledger_close(ledger);
    return NULL;
}

struct ledger *ledger_open(const char *path, struct error *err)
{
    return open_with(open_to_write, path, err);
}

struct ledger *ledger_open_to_read(const char *path, struct error *err)
{
    return open_with(open_to_read, path, err);
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    db_release(&ledger->db);
    buf_release(&ledger->packed);
    free(ledger);
}

void ledger_shrink(struct ledger *ledger)
{
    db_script(&ledger->db, "ledger/schema#shrink");
    buf_release(&ledger->packed);
    ledger->db.failed = false;
}

static void unpack(struct ledger *ledger, struct str packed, const struct fields *fields, void *row)
{
    if (!fields_unpack(packed, fields, row))
        db_fail_damaged(&ledger->db, "a row is damaged");
}

bool ledger_load(struct ledger *ledger, sqlite3_stmt *statement, struct arena *arena,
                 const struct fields *fields, void *row)
{
    struct str packed;
    bool found = db_load_bytes(&ledger->db, statement, arena, &packed);
    unpack(ledger, packed, fields, row);
    return found;
}

struct ledger_rows ledger_load_all(struct ledger *ledger, sqlite3_stmt *statement,
                                   struct arena *arena, const struct fields *fields)
{
    struct ledger_rows rows = {0};
    size_t capacity = 0;
    while (db_next(&ledger->db, statement)) {
        rows.items = xgrow(rows.items, &capacity, rows.count + 1, fields->row_size);
        void *row = (char *)rows.items + rows.count++ * fields->row_size;
        unpack(ledger, arena_copy(arena, db_bytes(statement, 0)), fields, row);
        if (sqlite3_column_count(statement) > 1)
            rows.last_rowid = sqlite3_column_int64(statement, 1);
    }
    return rows;
}

struct db_arg ledger_pack(struct ledger *ledger, const struct fields *fields, const void *row)
{
    buf_clear(&ledger->packed);
    fields_pack(&ledger->packed, fields, row);
    return BLOB_ARG(buf_str(&ledger->packed));
}

int64_t ledger_get(struct ledger *ledger, const char *name)
{
    return db_number(&ledger->db, LEDGER_BIND(ledger, "ledger/schema#get", TEXT_ARG(str_of(name))));
}

char *ledger_get_text(struct ledger *ledger, const char *name)
{
    sqlite3_stmt *statement = LEDGER_BIND(ledger, "ledger/schema#get", TEXT_ARG(str_of(name)));
    if (!db_next(&ledger->db, statement))
        return xstrdup("");
    char *text = str_dup(db_bytes(statement, 0));
    db_finish(statement);
    return text;
}

void ledger_set(struct ledger *ledger, const char *name, struct db_arg value)
{
    LEDGER_RUN(ledger, "ledger/schema#set", TEXT_ARG(str_of(name)), value);
}
