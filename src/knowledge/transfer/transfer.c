#include "files.h"
#include "tables.h"

#include "../privacy.h"

#include <stdio.h>
#include <unistd.h>

static const char *database_in(struct arena *arena, const char *folder)
{
    return arena_printf(arena, "%s/" KNOWLEDGE_FILE, folder).ptr;
}

/* Opens the database in `data_dir`, which migrates it, and merges `other` unless that is NULL. */
static int merge_into(const char *data_dir, const char *home, const char *other,
                      struct tally *records, struct error *err)
{
    struct arena arena = {0};
    struct corpus corpus;
    corpus_init(&corpus, data_dir, home);
    corpus.is_temporary = true;
    int rc = corpus_begin(&corpus, true, clock_now_ms(), &arena, err);
    if (rc == 0 && other)
        tables_merge(&corpus, other, records);
    if (rc == 0)
        rc = corpus_commit(&corpus, err);
    corpus_release(&corpus);
    arena_release(&arena);
    return rc;
}

int knowledge_check_copy(const char *folder, struct error *err)
{
    struct arena arena = {0};
    const char *path = database_in(&arena, folder);
    int64_t version = KNOWLEDGE_VERSION;
    int rc = access(path, F_OK) == 0 ? db_examine(path, KNOWLEDGE_VERSION, &version, err) : 0;
    if (rc == 0 && version < KNOWLEDGE_VERSION)
        rc = merge_into(folder, folder, NULL, NULL, err);
    arena_release(&arena);
    return rc;
}

static int screen_copy(const struct knowledge_import *import, struct arena *arena,
                       struct error *err)
{
    const struct config *config = import->config;
    const struct privacy_config *privacy = &config->privacy;
    struct forgotten forgotten = {0};
    int rc = forgotten_load(&forgotten, config->data_dir, false, err);
    if (rc == 0 && (forgotten.count > 0 || privacy->excluded[0] != '\0' || privacy->omits_text)) {
        struct corpus corpus;
        corpus_init(&corpus, import->folder, config->home);
        corpus.is_temporary = true;
        corpus.privacy = privacy;
        rc = corpus_begin(&corpus, true, clock_now_ms(), arena, err);
        if (rc == 0) {
            privacy_screen(&corpus, &forgotten);
            rc = corpus_commit(&corpus, err);
        }
        corpus_release(&corpus);
    }
    forgotten_release(&forgotten);
    return rc;
}

static int import_with(struct knowledge_import *import, struct arena *arena, struct error *err)
{
    const struct config *config = import->config;
    const char *theirs = database_in(arena, import->folder);
    const char *ours = database_in(arena, config->data_dir);
    if (access(theirs, F_OK) < 0)
        return item_files_merge(import, err);
    if (screen_copy(import, arena, err) < 0)
        return -1;
    bool has_ours = access(ours, F_OK) == 0;
    /* A database that is to be restored is merged into an empty one too, just to count its rows. */
    bool is_rehearsal = import->is_dry_run || !has_ours;
    if (import->is_dry_run && has_ours &&
        db_snapshot(ours, database_in(arena, import->scratch), err) < 0)
        return -1;
    if (merge_into(is_rehearsal ? import->scratch : config->data_dir, config->home, theirs,
                   &import->records, err) < 0 ||
        item_files_merge(import, err) < 0)
        return -1;
    if (import->is_dry_run || has_ours)
        return 0;
    /* The log of a database that was moved aside would be played into this one. */
    (void)unlink(arena_printf(arena, "%s-wal", ours).ptr);
    return rename(theirs, ours) == 0 ? 0 : error_errno(err, "cannot write '%s'", ours);
}

int knowledge_import(struct knowledge_import *import, struct error *err)
{
    struct arena arena = {0};
    int rc = import_with(import, &arena, err);
    arena_release(&arena);
    return rc;
}
