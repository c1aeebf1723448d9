#include "source.h"

#include "tma1/base/fs.h"
#include "tma1/base/log.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define SETTINGS_MAX_BYTES ((size_t)1024 * 1024)

int settings_read(struct settings *settings, const char *path, struct error *err)
{
    if (fs_read_file(path, SETTINGS_MAX_BYTES, &settings->text, err) < 0)
        return err->code == ENOENT ? 0 : -1;
    struct span root;
    if (span_parse(buf_str(&settings->text), &root, err) < 0) {
        err->code = EBADMSG;
        return -1;
    }
    if (span_type(root) != SPAN_OBJECT)
        return error_set_code(err, EBADMSG, "expected an object");
    settings->root = root;
    return 0;
}

void settings_load(struct settings *settings, const char *path)
{
    struct error err = {0};
    if (settings_read(settings, path, &err) < 0)
        log_warn("ignoring a broken settings file", LOG_TEXT("path", path),
                 LOG_TEXT("error", err.message));
}

void settings_release(struct settings *settings)
{
    buf_release(&settings->text);
    buf_release(&settings->value);
}

struct setting setting_of_variable(const char *variable)
{
    return (struct setting){str_trim(str_of(getenv(variable))), variable, true};
}

struct setting settings_get(struct settings *settings, const char *variable, const char *key)
{
    struct setting setting = setting_of_variable(variable);
    struct span value = span_get(settings->root, key);
    if (setting.text.len > 0 || !span_given(value))
        return setting;
    buf_clear(&settings->value);
    if (span_type(value) == SPAN_STRING)
        span_add_text(&settings->value, value, SETTINGS_MAX_BYTES);
    else
        buf_add_str(&settings->value, span_source(value));
    return (struct setting){str_trim(buf_str(&settings->value)), key, false};
}

void setting_warn(struct setting setting, const char *expected)
{
    char *value = str_dup(setting.text);
    log_warn("using the default in place of an invalid value", LOG_TEXT("name", setting.name),
             LOG_TEXT("value", value), LOG_TEXT("expected", expected));
    free(value);
}

int setting_invalid(struct setting setting, const char *expected, struct error *err)
{
    if (setting.from_environment)
        return error_set(err, "invalid %s '%.*s': expected %s", setting.name, STR_ARG(setting.text),
                         expected);
    setting_warn(setting, expected);
    return 0;
}

char *variable_text(const char *variable, const char *fallback)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        text = fallback;
    return text ? xstrdup(text) : NULL;
}

int variable_port(const char *variable, int fallback)
{
    struct setting setting = setting_of_variable(variable);
    int64_t port;
    if (str_to_int(setting.text, &port) && port >= 0 && port <= UINT16_MAX)
        return (int)port;
    if (setting.text.len > 0)
        setting_warn(setting, "a port from 0 to 65535");
    return fallback;
}

static void add_path_parts(struct buf *out, struct str path)
{
    struct str part;
    while (str_split(&path, '/', &part)) {
        if (part.len > 0 && !str_is(part, "."))
            buf_printf(out, "/%.*s", STR_ARG(part));
    }
}

int setting_make_absolute(char **path, const char *home, struct error *err)
{
    if (!*path)
        return 0;
    struct str rest = str_of(*path);
    struct buf out = BUF_INIT;
    if (home && (str_is(rest, "~") || str_starts(rest, "~/"))) {
        add_path_parts(&out, str_of(home));
        rest = str_skip(rest, 1);
    } else if (!str_starts(rest, "/")) {
        char directory[PATH_MAX];
        if (!getcwd(directory, sizeof(directory)))
            return error_errno(err, "cannot find the directory that '%s' is relative to", *path);
        add_path_parts(&out, str_of(directory));
    }
    add_path_parts(&out, rest);
    if (out.len == 0)
        buf_add_char(&out, '/');
    free(*path);
    *path = buf_detach(&out);
    return 0;
}
