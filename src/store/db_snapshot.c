/* Copies of a database: making one, and checking one. */
#include "tma1/store/db.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int copy_into(const char *source, const char *copy, struct error *err)
{
    struct db db;
    db_init(&db, source, "it cannot be copied");
    db_connect(&db, INT_MAX);
    DB_RUN(&db, "db#copy_into", TEXT_ARG(str_of(copy)));
    int rc = db_check(&db, err);
    db_release(&db);
    return rc;
}

static int put_in_place(const char *copy, const char *target, struct error *err)
{
    int fd = open(copy, O_RDWR | O_CLOEXEC);
    bool is_done = fd >= 0 && fchmod(fd, 0600) == 0 && fsync(fd) == 0 && rename(copy, target) == 0;
    int rc = is_done ? 0 : error_errno(err, "cannot write '%s'", target);
    if (fd >= 0)
        close(fd);
    return rc;
}

/* SQLite would make the copy readable by everyone, so it is made inside a private folder. */
int db_snapshot(const char *source, const char *target, struct error *err)
{
    struct stat info;
    if (stat(target, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode))
        return error_set(err, "cannot replace '%s': it is not a file", target);
    /* A name that starts with "file:" would be taken for a URI. */
    char *folder = xasprintf("%s%s.XXXXXX", target[0] == '/' ? "" : "./", target);
    int rc = mkdtemp(folder) ? 0 : error_errno(err, "cannot write beside '%s'", target);
    if (rc == 0) {
        char *copy = xasprintf("%s/copy", folder), *journal = xasprintf("%s-journal", copy);
        rc = copy_into(source, copy, err) == 0 ? put_in_place(copy, target, err) : -1;
        (void)unlink(copy);
        (void)unlink(journal);
        (void)rmdir(folder);
        free(journal);
        free(copy);
    }
    free(folder);
    return rc;
}

int db_examine(const char *path, int newest_version, int64_t *version, struct error *err)
{
    struct db db;
    db_init(&db, path, "it is damaged");
    *version = db_connect(&db, newest_version);
    if (db_run(&db, db_bind(&db, "db#faults", NULL, 0)) || *version < 1)
        db_fail(&db, "it is damaged");
    int rc = db_check(&db, err);
    db_release(&db);
    return rc;
}
