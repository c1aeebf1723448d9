/* Rewrites settings.json. It is read again first, so that what was edited by hand is kept. */
#include "keys.h"

#include "tma1/base/fs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_changed(const struct settings_change *change, struct span name)
{
    for (enum setting_key index = 0; index < SETTING_COUNT; index++) {
        if (change->is_given[index] && span_is(name, setting_keys[index].name))
            return true;
    }
    return false;
}

static void start_member(struct buf *out)
{
    buf_add_cstr(out, out->len > 1 ? ",\n  " : "\n  ");
}

static void add_content(struct buf *out, struct span old, const struct settings_change *change)
{
    buf_add_char(out, '{');
    struct span_cursor members = span_members(old);
    for (struct span name, value; span_next_member(&members, &name, &value);) {
        if (is_changed(change, name))
            continue;
        start_member(out);
        buf_printf(out, "%.*s: %.*s", STR_ARG(name), STR_ARG(value));
    }
    for (enum setting_key index = 0; index < SETTING_COUNT; index++) {
        struct str value = change->values[index];
        if (!change->is_given[index] || value.len == 0)
            continue;
        start_member(out);
        buf_printf(out, "\"%s\": ", setting_keys[index].name);
        int64_t number;
        if (setting_keys[index].is_number && str_to_int(value, &number))
            buf_add_int(out, number);
        else
            json_add_string(out, value);
    }
    buf_add_cstr(out, "\n}\n");
}

static int set_aside(const char *path, struct error *err)
{
    char *aside = xasprintf("%s.broken", path);
    int rc = rename(path, aside) == 0 ? 0 : error_errno(err, "cannot move it to '%s'", aside);
    if (rc == 0)
        log_warn("a broken settings file was set aside", LOG_TEXT("path", aside));
    free(aside);
    return rc;
}

static int rewrite(const char *path, const struct settings_change *change, struct error *err)
{
    struct settings old = {0};
    struct buf content = BUF_INIT;
    int rc = settings_read(&old, path, err);
    if (rc < 0 && (err->code == EBADMSG || err->code == EFBIG))
        rc = set_aside(path, err);
    if (rc == 0) {
        add_content(&content, old.root, change);
        rc = fs_replace_file(path, buf_str(&content), err);
    }
    buf_release(&content);
    settings_release(&old);
    return rc < 0 ? error_wrap(err, "cannot save '%s'", path) : 0;
}

/* A command that runs without the settings takes its TTL from the record of the last run. */
static void record_ttl(const struct config *config, struct str ttl)
{
    struct config next = *config;
    struct error err;
    next.data_ttl = str_dup(ttl);
    next.has_own_ttl = true;
    if (config_follow_last_run(&next, &err) < 0)
        log_warn("cannot record the new time to live", LOG_TEXT("error", err.message));
    free(next.data_ttl);
}

int settings_change_save(const struct settings_change *change, const struct config *config,
                         struct error *err)
{
    char *path = config_path(config, SETTINGS_FILE);
    char *target = realpath(path, NULL); /* a link stays a link */
    int rc = rewrite(target ? target : path, change, err);
    if (rc == 0 && change->is_given[SETTING_DATA_TTL])
        record_ttl(config, change->values[SETTING_DATA_TTL]);
    free(target);
    free(path);
    return rc;
}

int settings_copy_portable(const char *source, const char *target, struct error *err)
{
    /* Without its address, a provider's name would send text where the user never meant it to go.
     */
    static const char *const of_providers[] = {"llm_", "embedding_", NULL};
    struct settings settings = {0};
    struct buf content = BUF_INIT;
    int rc =
        settings_read(&settings, source, err) < 0 ? error_wrap(err, "cannot read '%s'", source) : 0;
    buf_add_char(&content, '{');
    for (const struct key *key = setting_keys; key < setting_keys + SETTING_COUNT; key++) {
        struct span value = span_get(settings.root, key->name);
        if (!span_given(value) || key->is_private ||
            str_starts_any(str_of(key->name), of_providers))
            continue;
        start_member(&content);
        buf_printf(&content, "\"%s\": %.*s", key->name, STR_ARG(value));
    }
    buf_add_cstr(&content, "\n}\n");
    if (rc == 0 && span_given(settings.root))
        rc = fs_replace_file(target, buf_str(&content), err);
    buf_release(&content);
    settings_release(&settings);
    return rc;
}
