/* An ordinary read-only connection holds locks that make a writer's commit or checkpoint fail,
 * and leaves -wal and -shm files beside a closed database. This one takes no lock, and keeps the
 * log's index in its own memory, which SQLite does in exclusive locking mode.
 *
 * A writer that only appends to the log leaves what such a reader sees untouched. Anything else
 * (a checkpoint, a restart of the log, a commit without a log) changes the file's condition. */
#include "database_file.h"

#include "tma1/base/fs.h"
#include "tma1/store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define VFS_NAME "tma1-onlooker"
/* From SQLite's file format. */
#define HEADER_BYTES 100
#define LOG_HEADER_BYTES 32
#define INDEX_CHECKPOINT_AT 128 /* how far into the log the latest checkpoint set out to copy */
#define INDEX_CHECKPOINT_BYTES 4
#define RESERVED_LOCK_START 0x40000001
#define SHARED_LOCK_START 0x40000002
#define SHARED_LOCK_BYTES 510

static sqlite3_vfs *unlocked_vfs;
static sqlite3_vfs onlooker_vfs;

static int open_unchanged(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                          int *out_flags)
{
    (void)vfs;
    if (name) {
        flags &= ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
        flags |= SQLITE_OPEN_READONLY;
    }
    return unlocked_vfs->xOpen(unlocked_vfs, name, file, flags, out_flags);
}

static int keep_file(sqlite3_vfs *vfs, const char *name, int sync_folder)
{
    (void)vfs;
    (void)name;
    (void)sync_folder;
    return SQLITE_OK;
}

static void register_vfs(void)
{
    unlocked_vfs = sqlite3_vfs_find("unix-none");
    if (!unlocked_vfs)
        return;
    onlooker_vfs = *unlocked_vfs;
    onlooker_vfs.zName = VFS_NAME;
    onlooker_vfs.xOpen = open_unchanged;
    onlooker_vfs.xDelete = keep_file;
    sqlite3_vfs_register(&onlooker_vfs, false);
}

struct condition {
    struct hash hash;
    bool has_log;
    bool is_locked;
    bool is_half_written; /* its writer died in a commit, and has yet to roll it back */
};

static bool is_held_for_writing(int fd, off_t start, off_t len)
{
    struct flock wish = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = len};
    return fcntl(fd, F_GETLK, &wish) == 0 && wish.l_type != F_UNLCK;
}

/* Replaces `bytes` by a part of the file named `path` and `suffix`; one that is missing is empty.
 * Returns -1 with errno set when it cannot be opened. */
static int read_companion(const char *path, const char *suffix, int64_t offset, size_t len,
                          struct buf *bytes)
{
    buf_clear(bytes);
    char *name = xasprintf("%s%s", path, suffix);
    int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    free(name);
    if (fd < 0)
        return errno == ENOENT ? 0 : -1;
    (void)fs_read_at(fd, offset, len, bytes);
    close(fd);
    return 0;
}

/* Returns -1 with errno set when the file or its log cannot be opened. */
static int look_at(const char *path, struct condition *condition)
{
    *condition = (struct condition){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -1;
    struct stat info = {0};
    (void)fstat(fd, &info);
    struct stamp stamp = stamp_of(&info);
    hash_add(&condition->hash, STR_BYTES_OF(stamp));
    struct buf bytes = BUF_INIT;
    (void)fs_read_at(fd, 0, HEADER_BYTES, &bytes);
    hash_add(&condition->hash, buf_str(&bytes));
    condition->is_locked = is_held_for_writing(fd, SHARED_LOCK_START, SHARED_LOCK_BYTES);

    (void)read_companion(path, "-journal", 0, 1, &bytes);
    condition->is_half_written =
        bytes.len > 0 && bytes.data[0] != '\0' && !is_held_for_writing(fd, RESERVED_LOCK_START, 1);
    hash_add_int(&condition->hash, condition->is_half_written);
    close(fd);

    /* A checkpoint within one tick of the file's clock may leave both stamp and header alone. */
    (void)read_companion(path, "-shm", INDEX_CHECKPOINT_AT, INDEX_CHECKPOINT_BYTES, &bytes);
    hash_add(&condition->hash, buf_str(&bytes));
    int rc = read_companion(path, "-wal", 0, LOG_HEADER_BYTES, &bytes);
    hash_add(&condition->hash, buf_str(&bytes));
    condition->has_log = bytes.len > 0;
    buf_release(&bytes);
    return rc;
}

/* Without a log, SQLite would want to create one unless it is told that nothing changes. */
static char *address_of(const char *path, bool has_log)
{
    struct buf address = BUF_INIT;
    buf_add_cstr(&address, "file://");
    for (const char *at = path; *at; at++) {
        if (*at == '%' || *at == '?' || *at == '#')
            buf_printf(&address, "%%%02X", (unsigned)*at);
        else
            buf_add_char(&address, *at);
    }
    buf_add_cstr(&address, has_log ? "" : "?immutable=1");
    return buf_detach(&address);
}

static int connect_to(struct database_file *file, bool has_log, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    char *address = address_of(file->path, has_log);
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    int result = sqlite3_open_v2(address, &file->db, flags, VFS_NAME);
    free(address);
    if (result == SQLITE_OK) {
        sqlite3_db_config(file->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        sqlite3_db_config(file->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
        sqlite3_db_config(file->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
        char *script = str_dup(sql_text("sources/database#open"));
        result = sqlite3_exec(file->db, script, NULL, NULL, NULL);
        free(script);
    }
    return result == SQLITE_OK ? 0 : error_set(err, "%s", sqlite3_errmsg(file->db));
}

int database_file_open(struct database_file *file, const char *path, struct error *err)
{
    /* The log lies beside the file itself, not beside a link to it. */
    *file = (struct database_file){.path = realpath(path, NULL)};
    struct condition condition;
    if (!file->path || look_at(file->path, &condition) < 0)
        return error_errno(err, "cannot read '%s'", path);
    file->condition = condition.hash;
    if (condition.is_half_written)
        error_set(err, "a commit was cut short; its program repairs that when it next starts");
    else if (!condition.is_locked && connect_to(file, condition.has_log, err) == 0)
        return 0;
    if (!database_file_is_intact(file) || condition.is_locked)
        error_set_code(err, EBUSY, "the database is locked by another program");
    return error_wrap(err, "cannot read '%s'", path);
}

void database_file_close(struct database_file *file)
{
    sqlite3_close(file->db);
    free(file->path);
    *file = (struct database_file){0};
}

bool database_file_is_intact(const struct database_file *file)
{
    struct condition now;
    return look_at(file->path, &now) == 0 && !now.is_locked &&
           now.hash.high == file->condition.high && now.hash.low == file->condition.low;
}
