#include "source.h"

#include "tma1/base/fs.h"
#include "tma1/config/config.h"

#include <stdlib.h>
#include <unistd.h>

/* One line: "<format version> <TTL>", then " <url>" when the store was an existing server. */
#define LAST_RUN_FILE "last-run"
#define LAST_RUN_VERSION "1"
#define LAST_RUN_MAX_BYTES 8192

/* Three lines: the format version, then the two variables, each empty when it was not set. */
#define LAST_PRIVACY_FILE "last-privacy"
#define LAST_PRIVACY_VERSION "1"

static int follow_privacy(struct config *config, bool records, struct error *err)
{
    char *path = config_path(config, LAST_PRIVACY_FILE);
    struct buf last = BUF_INIT, next = BUF_INIT;
    (void)fs_read_file(path, (size_t)2 * EXCLUDED_MAX_BYTES, &last, NULL);
    struct str rest = buf_str(&last), version, last_text = STR_EMPTY, last_folders = STR_EMPTY;
    if (config->temporary && str_split(&rest, '\n', &version) &&
        str_is(version, LAST_PRIVACY_VERSION) && str_split(&rest, '\n', &last_text))
        str_split(&rest, '\n', &last_folders);

    struct privacy_config *privacy = &config->privacy;
    bool has_text = setting_of_variable(STORE_TEXT_VARIABLE).text.len > 0;
    bool has_folders = setting_of_variable(EXCLUDED_VARIABLE).text.len > 0;
    has_text = has_text || privacy_parse_store_text(last_text, privacy);
    has_folders =
        has_folders || (last_folders.len > 0 && privacy_parse_excluded(last_folders, privacy));
    buf_printf(&next, LAST_PRIVACY_VERSION "\n%s\n%s\n",
               has_text && privacy->omits_text ? "off" : "", has_folders ? privacy->excluded : "");
    int rc = 0;
    if (records && !has_text && !has_folders)
        (void)unlink(path);
    else if (records && !str_equal(buf_str(&last), buf_str(&next)))
        rc = fs_replace_file(path, buf_str(&next), err);
    buf_release(&next);
    buf_release(&last);
    free(path);
    return rc;
}

static int follow(struct config *config, struct str line, struct error *err)
{
    struct str version, ttl;
    if (!str_split(&line, ' ', &version) || !str_is(version, LAST_RUN_VERSION) ||
        !str_split(&line, ' ', &ttl))
        return 0;
    if (line.len > 0 && !config->greptime.url)
        return error_set(err,
                         "this data directory stores in '%.*s': set TMA1_GREPTIMEDB_URL and its "
                         "login, or start the daemon",
                         STR_ARG(line));
    if (!config->has_own_ttl && config_parse_ttl(ttl, &config->data_ttl_ms)) {
        free(config->data_ttl);
        config->data_ttl = str_dup(ttl);
    }
    return 0;
}

static int recall(struct config *config, const char *path, struct buf *last, struct error *err)
{
    (void)fs_read_file(path, LAST_RUN_MAX_BYTES, last, NULL);
    return config->temporary ? follow(config, str_trim(buf_str(last)), err) : 0;
}

int config_recall_last_run(struct config *config, struct error *err)
{
    char *path = config_path(config, LAST_RUN_FILE);
    struct buf last = BUF_INIT;
    int rc = recall(config, path, &last, err);
    buf_release(&last);
    free(path);
    return rc < 0 ? -1 : follow_privacy(config, false, err);
}

int config_follow_last_run(struct config *config, struct error *err)
{
    char *path = config_path(config, LAST_RUN_FILE);
    struct buf last = BUF_INIT;
    int rc = recall(config, path, &last, err);
    const char *url = config->greptime.url;
    char *line =
        xasprintf(LAST_RUN_VERSION " %s%s%s\n", config->data_ttl, url ? " " : "", url ? url : "");
    if (rc == 0 && !str_is(buf_str(&last), line))
        rc = fs_replace_file(path, str_of(line), err);
    free(line);
    buf_release(&last);
    free(path);
    return rc < 0 ? -1 : follow_privacy(config, true, err);
}
