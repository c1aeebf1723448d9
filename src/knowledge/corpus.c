#include "corpus.h"

#include "parts.h"

#include "tma1/knowledge/ulid.h"

#include <stdlib.h>
#include <unistd.h>

/* Scripts are only ever appended. A new file runs them all. */
static const struct {
    int version;
    const char *script;
} migrations[] = {
    {1, "knowledge/schema/core"},     {1, "knowledge/schema/memory"}, {1, "knowledge/schema/work"},
    {1, "knowledge/schema/briefing"}, {1, "knowledge/schema/garden"},
};

void corpus_init(struct corpus *corpus, const char *data_dir, const char *home)
{
    static const struct privacy_config everything = {0};
    *corpus =
        (struct corpus){.data_dir = data_dir, .home = home, .settings = knowledge_config_default()};
    corpus->privacy = &everything;
}

void corpus_release(struct corpus *corpus)
{
    for (const struct part *const *part = parts; *part; part++) {
        if ((*part)->release)
            (*part)->release(corpus);
    }
    db_release(&corpus->db);
    forgotten_release(&corpus->forgotten);
    corpus->knows_forgotten = false;
}

bool corpus_exists(const char *data_dir)
{
    static const char *const names[] = {KNOWLEDGE_FILE, MEMORY_FOLDER, NOTES_FOLDER};
    bool exists = false;
    for (size_t i = 0; !exists && i < COUNT_OF(names); i++) {
        char *path = xasprintf("%s/%s", data_dir, names[i]);
        exists = access(path, F_OK) == 0;
        free(path);
    }
    return exists;
}

static int open_database(struct corpus *corpus, bool on_disk, struct error *err)
{
    struct db *db = &corpus->db;
    const char *path = arena_printf(corpus->arena, "%s/" KNOWLEDGE_FILE, corpus->data_dir).ptr;
    db_init(db, on_disk ? path : DB_IN_MEMORY, KNOWLEDGE_DAMAGE_ADVICE);
    if (on_disk)
        db_create(db);
    int64_t version = db_connect(db, KNOWLEDGE_VERSION);
    db_script(db, "knowledge/corpus#open");
    if (db_check(db, err) < 0)
        return -1;
    db_begin(db);
    for (size_t i = 0; i < COUNT_OF(migrations); i++) {
        if (migrations[i].version > version)
            db_script(db, migrations[i].script);
    }
    if (version < KNOWLEDGE_VERSION)
        db_script(db, "knowledge/corpus#set_version");
    for (const struct part *const *part = parts; on_disk && *part; part++) {
        if ((*part)->open)
            (*part)->open(corpus);
    }
    return db_commit(db, err);
}

static void start_work(struct corpus *corpus, int64_t now_ms, struct arena *arena)
{
    corpus->arena = arena;
    corpus->now_ms = now_ms;
    corpus->now = corpus_time(corpus, 0);
    corpus->has_changed = false;
}

void corpus_begin_in_memory(struct corpus *corpus, int64_t now_ms, struct arena *arena)
{
    start_work(corpus, now_ms, arena);
    (void)open_database(corpus, false, NULL); /* a failure is sticky */
}

int corpus_begin(struct corpus *corpus, bool writes, int64_t now_ms, struct arena *arena,
                 struct error *err)
{
    start_work(corpus, now_ms, arena);
    bool belongs_on_disk = corpus->is_on_disk || writes || corpus_exists(corpus->data_dir);
    if (!corpus->db.handle || belongs_on_disk != corpus->is_on_disk) {
        corpus_release(corpus);
        if (open_database(corpus, belongs_on_disk, err) < 0) {
            corpus_release(corpus);
            return -1;
        }
        corpus->is_on_disk = belongs_on_disk;
    }
    db_begin(&corpus->db);
    return db_check(&corpus->db, err);
}

int corpus_commit(struct corpus *corpus, struct error *err)
{
    if (corpus->is_on_disk)
        return db_commit(&corpus->db, err);
    /* Nothing is kept where nothing was written. */
    int rc = db_check(&corpus->db, err);
    corpus_rollback(corpus);
    return rc;
}

void corpus_rollback(struct corpus *corpus)
{
    db_rollback(&corpus->db);
    corpus->has_changed = false;
}

struct str corpus_time(struct corpus *corpus, int64_t offset_ms)
{
    char text[CLOCK_TEXT_SIZE];
    clock_format(corpus->now_ms + offset_ms, text);
    return arena_copy(corpus->arena, str_of(text));
}

struct str corpus_new_id(struct corpus *corpus)
{
    return ulid_mint(corpus->arena, corpus->now_ms);
}

struct str corpus_column(struct corpus *corpus, sqlite3_stmt *statement, int column)
{
    return arena_copy(corpus->arena, db_bytes(statement, column));
}

void corpus_columns(struct corpus *corpus, sqlite3_stmt *statement, int first,
                    struct str *const texts[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        *texts[i] = corpus_column(corpus, statement, first + (int)i);
}

struct str corpus_text(struct corpus *corpus, sqlite3_stmt *statement)
{
    struct str text;
    db_load_bytes(&corpus->db, statement, corpus->arena, &text);
    return text;
}

int64_t tokens_of(size_t bytes)
{
    return (int64_t)((bytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
}
