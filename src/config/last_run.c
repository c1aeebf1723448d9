#include "tma1/config/config.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

/* One line: "<format version> <TTL>", then " <url>" when the store was an existing server. */
#define LAST_RUN_FILE "last-run"
#define LAST_RUN_VERSION "1"
#define LAST_RUN_MAX_BYTES 8192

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

int config_follow_last_run(struct config *config, struct error *err)
{
    char *path = config_path(config, LAST_RUN_FILE);
    struct buf last = BUF_INIT;
    (void)fs_read_file(path, LAST_RUN_MAX_BYTES, &last, NULL);
    int rc = config->temporary ? follow(config, str_trim(buf_str(&last)), err) : 0;
    const char *url = config->greptime.url;
    char *line =
        xasprintf(LAST_RUN_VERSION " %s%s%s\n", config->data_ttl, url ? " " : "", url ? url : "");
    if (rc == 0 && !str_is(buf_str(&last), line))
        rc = fs_replace_file(path, str_of(line), err);
    free(line);
    buf_release(&last);
    free(path);
    return rc;
}
