#include "tma1/store/credentials.h"

#include "tma1/base/fs.h"
#include "tma1/base/hex.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

#define USERS_MAX_BYTES ((size_t)1024 * 1024)
#define PASSWORD_BYTES 16
#define FORMAT_LINE "# tma1-users-version: 1\n"

/* Of several lines for one user the last counts, as in the stores. */
static bool find_password(struct str users, const char *prefix, char *password, size_t size)
{
    bool found = false;
    struct str line;
    while (str_split(&users, '\n', &line)) {
        line = str_trim(line);
        struct str value = str_skip(line, strlen(prefix));
        if (str_starts(line, prefix) && value.len > 0 && !str_contains(value, "="))
            found = str_copy(password, size, value);
    }
    return found;
}

static int ensure_user(struct buf *users, const char *prefix, char *password, size_t size,
                       struct error *err)
{
    if (find_password(buf_str(users), prefix, password, size))
        return 0;
    unsigned char random[PASSWORD_BYTES];
    int rc = uv_random(NULL, NULL, random, sizeof(random), 0, NULL);
    if (rc < 0)
        return error_set(err, "cannot generate a password: %s", uv_strerror(rc));
    assert(size >= HEX_TEXT_SIZE(sizeof(random)));
    hex_format(random, sizeof(random), password);
    if (users->len == 0)
        buf_add_cstr(users, FORMAT_LINE);
    if (!str_ends(buf_str(users), "\n"))
        buf_add_char(users, '\n');
    buf_printf(users, "%s%s\n", prefix, password);
    return 0;
}

static int ensure_users(const char *path, struct buf *users, struct credentials *credentials,
                        struct error *err)
{
    if (fs_read_file(path, USERS_MAX_BYTES, users, err) < 0 && err->code != ENOENT)
        return -1;
    size_t len_as_read = users->len;
    if (ensure_user(users, CREDENTIALS_WRITER "=", credentials->writer_password,
                    sizeof(credentials->writer_password), err) < 0 ||
        ensure_user(users, CREDENTIALS_READER ":ro=", credentials->reader_password,
                    sizeof(credentials->reader_password), err) < 0)
        return -1;
    if (users->len > len_as_read)
        return fs_replace_file(path, buf_str(users), err);
    if (chmod(path, S_IRUSR | S_IWUSR) < 0)
        return error_errno(err, "cannot make '%s' private", path);
    return 0;
}

int credentials_ensure(const struct config *config, struct credentials *credentials,
                       struct error *err)
{
    char *path = config_path(config, CREDENTIALS_FILE);
    struct buf users = BUF_INIT;
    int rc = fs_make_parent(path, err);
    if (rc == 0)
        rc = ensure_users(path, &users, credentials, err);
    buf_release(&users);
    free(path);
    return rc;
}
