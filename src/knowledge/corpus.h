/* knowledge.db and the files beside it, as the worker sees them. Everything that takes a corpus
 * blocks, runs inside a transaction and leaves failures of the database to its commit.
 *
 * Until the first write the database is an empty one in memory. Times in it are text, as
 * clock_format writes them. A project is its slug, and the empty one is the global scope. */
#ifndef TMA1_KNOWLEDGE_CORPUS_H
#define TMA1_KNOWLEDGE_CORPUS_H

#include "tma1/base/clock.h"
#include "tma1/ingest/privacy.h"
#include "tma1/knowledge/knowledge.h"
#include "tma1/store/db.h"

#define KNOWLEDGE_VERSION 1
#define KNOWLEDGE_DAMAGE_ADVICE \
    "move it aside: memories and notes are indexed again from their files, and 'tma1 import' " \
    "brings back the rest from an export"
#define BYTES_PER_TOKEN 4

struct corpus {
    struct db db;
    const char *data_dir;
    const char *home;
    bool is_temporary; /* it serves one command, so nothing is left to do in the background */
    bool is_on_disk;
    struct forgotten forgotten;
    bool knows_forgotten;

    /* These hold for one piece of work. */
    struct knowledge_config settings;
    const struct privacy_config *privacy; /* never NULL */
    int64_t now_ms;
    struct str now;
    struct arena *arena;
    bool has_changed; /* set it for whatever the dashboard would show differently */

    /* What parts keep between pieces of work; each frees its own. */
    struct prompt_index *prompt_index;
    struct reconcile *reconcile;
};

#define CORPUS_BIND(corpus, name, ...) DB_BIND(&(corpus)->db, name, __VA_ARGS__)
#define CORPUS_RUN(corpus, name, ...) DB_RUN(&(corpus)->db, name, __VA_ARGS__)
#define CORPUS_NUMBER(corpus, name, ...) \
    db_number(&(corpus)->db, CORPUS_BIND(corpus, name, __VA_ARGS__))
#define CORPUS_TEXT(corpus, name, ...) corpus_text(corpus, CORPUS_BIND(corpus, name, __VA_ARGS__))

/* Borrows both paths, and opens nothing. */
void corpus_init(struct corpus *corpus, const char *data_dir, const char *home);
void corpus_release(struct corpus *corpus);
/* Whether the data directory holds any knowledge. */
bool corpus_exists(const char *data_dir);

/* Starts a piece of work, whose scraps go into `arena`: opens the database if need be, on disk
 * when it is there or `writes`, and begins a transaction. On 0, end with one of the next two. */
int corpus_begin(struct corpus *corpus, bool writes, int64_t now_ms, struct arena *arena,
                 struct error *err);
int corpus_commit(struct corpus *corpus, struct error *err);
void corpus_rollback(struct corpus *corpus);
/* Starts work on an empty database in memory, whatever is on disk. End with corpus_release. */
void corpus_begin_in_memory(struct corpus *corpus, int64_t now_ms, struct arena *arena);

/* These results live in the arena, followed by a NUL. */
/* The time `offset_ms` from now. */
struct str corpus_time(struct corpus *corpus, int64_t offset_ms);
struct str corpus_new_id(struct corpus *corpus);
/* A column of the current row. */
struct str corpus_column(struct corpus *corpus, sqlite3_stmt *statement, int column);
/* Sets each of `texts` to a column of the current row, in order from the column `first`. */
void corpus_columns(struct corpus *corpus, sqlite3_stmt *statement, int first,
                    struct str *const texts[], size_t count);
/* The first column of the first row, or empty. */
struct str corpus_text(struct corpus *corpus, sqlite3_stmt *statement);

/* A text's size in a model's context, as estimated everywhere here. */
int64_t tokens_of(size_t bytes);

#endif
