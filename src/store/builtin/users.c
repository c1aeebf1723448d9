#include "users.h"

#include "failure.h"

#include "tma1/base/fs.h"

#include <string.h>

#define FILE_MAX_BYTES 65536

struct user {
    struct str name;
    struct str mode;
    struct str password;
};

/* Takes the next user off the file's text. */
static bool next_user(struct str *rest, struct user *user)
{
    struct str line;
    while (str_split(rest, '\n', &line)) {
        *user = (struct user){.password = str_trim(line)};
        if (user->password.len == 0 || str_starts(user->password, "#"))
            continue;
        str_split(&user->password, '=', &user->mode);
        str_split(&user->mode, ':', &user->name);
        return true;
    }
    return false;
}

int builtin_users_load(struct users *users, const char *path, struct error *err)
{
    static const char *const modes[] = {"", "rw", "ro", NULL};
    if (fs_read_file(path, FILE_MAX_BYTES, &users->lines, err) < 0)
        return -1;
    struct str rest = buf_str(&users->lines);
    struct user user;
    size_t count = 0;
    for (; next_user(&rest, &user); count++) {
        if (user.name.len == 0 || user.password.len == 0 || !str_is_any(user.mode, modes))
            return error_set(err, "user %zu in '%s' is neither name=password nor name:ro=password",
                             count + 1, path);
    }
    return count > 0 ? 0 : error_set(err, "there is no user in '%s'", path);
}

void builtin_users_release(struct users *users)
{
    buf_release(&users->lines);
}

static bool decode_base64(struct str text, struct buf *out)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    while (str_ends(text, "="))
        text.len--;
    unsigned bits = 0;
    unsigned bit_count = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *digit = memchr(digits, text.ptr[i], sizeof(digits) - 1);
        if (!digit)
            return false;
        bits = (bits << 6 | (unsigned)(digit - digits)) & 0xFFFF;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            buf_add_char(out, (char)(bits >> bit_count));
        }
    }
    return true;
}

/* Takes as long wherever they differ. */
static bool same_secret(struct str given, struct str secret)
{
    unsigned difference = given.len != secret.len;
    for (size_t i = 0; i < given.len; i++)
        difference |= (unsigned char)(given.ptr[i] ^ secret.ptr[i % secret.len]);
    return difference == 0;
}

static int check_login(const struct users *users, struct str login, bool *may_write,
                       struct error *err)
{
    struct str name = STR_EMPTY;
    str_split(&login, ':', &name);
    struct str rest = buf_str(&users->lines);
    struct user user;
    while (next_user(&rest, &user)) {
        if (!str_equal(user.name, name))
            continue;
        if (!same_secret(login, user.password))
            return error_set_code(err, FAILURE_WRONG_PASSWORD,
                                  "Username and password does not match, username: %.*s",
                                  STR_ARG(name));
        *may_write = !str_is(user.mode, "ro");
        return 0;
    }
    return error_set_code(err, FAILURE_NO_USER, "User not found, username: %.*s", STR_ARG(name));
}

int builtin_users_check(const struct users *users, const char *authorization, bool *may_write,
                        struct error *err)
{
    *may_write = users->lines.len == 0;
    if (*may_write)
        return 0;
    if (!authorization)
        return error_set_code(err, FAILURE_NO_AUTH_HEADER,
                              "the request has no Authorization header");
    struct str encoded = str_of(authorization);
    struct str scheme = STR_EMPTY;
    str_split(&encoded, ' ', &scheme);
    struct buf login = BUF_INIT;
    int rc;
    if (str_is_nocase(scheme, "Basic") && decode_base64(str_trim(encoded), &login) &&
        str_contains(buf_str(&login), ":"))
        rc = check_login(users, buf_str(&login), may_write, err);
    else
        rc = error_set_code(err, FAILURE_BAD_AUTH_HEADER,
                            "the Authorization header is not Basic with a name and password");
    buf_release(&login);
    return rc;
}
