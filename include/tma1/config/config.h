/* Configuration: a non-empty variable, else `<data>/settings.json`, else the default. */
#ifndef TMA1_CONFIG_CONFIG_H
#define TMA1_CONFIG_CONFIG_H

#include "tma1/base/arena.h"
#include "tma1/base/error.h"
#include "tma1/base/log.h"
#include "tma1/config/embedding.h"
#include "tma1/config/knowledge.h"
#include "tma1/config/llm.h"
#include "tma1/config/privacy.h"
#include "tma1/config/rules.h"

#define DEFAULT_PORT 14318
/* In a working tree, when `writes_context_file`. */
#define CONTEXT_FILE ".tma1-context.md"
#define MAX_QUERY_CONCURRENCY 32
#define GREPTIME_PINNED_VERSION "v1.2.1"

enum engine {
    ENGINE_AUTO,
    ENGINE_GREPTIME,
    ENGINE_BUILTIN,
};

/* What only GreptimeDB uses. A text that is not set is NULL. */
struct greptime_config {
    char *version; /* a release tag, or "latest" */
    char *binary;  /* absolute; used as it is, and nothing is downloaded */
    char *mirror;  /* replaces the address of the releases; no final slash */
    int grpc_port; /* 0 takes a free one */
    int mysql_port;

    char *url; /* an existing server, so nothing is supervised; no final slash */
    char *database;
    char *user;
    char *password;
    char *reader_user;
    char *reader_password;
    char *ca_file;
};

struct docket_config {
    char *path;     /* absolute */
    bool is_exempt; /* other users may have rights to it */
};

/* What settings.h can change while the daemon runs is for the loop's thread alone. */
struct config {
    char *home;     /* absolute, with no final slash */
    char *data_dir; /* likewise */
    char *host;
    int port; /* 0 takes a free one */

    enum engine engine;
    int store_port; /* 0 takes a free one */
    bool store_auth_off;
    /* Set by a short-lived command, with a store_port of 0: the store then downloads nothing,
     * and fails where the daemon's would keep trying. */
    bool temporary;
    bool is_demo; /* all its data is made up */
    struct greptime_config greptime;
    struct greptime_config team; /* only its url, database, user and password */

    enum log_level log_level;
    char *data_ttl;      /* as written: "60d", "forever" */
    int64_t data_ttl_ms; /* 0 for ever */
    bool has_own_ttl;    /* it is not just the default */
    int query_concurrency;
    /* How much may wait on disk for the store, in each of the journal and the outbox. */
    int64_t queue_limit_bytes;

    bool injects;              /* hooks may be answered with context */
    bool writes_context_file;  /* see CONTEXT_FILE */
    bool echoes_post_tool_use; /* to check that answers reach the model */
    int64_t context_threshold; /* in tokens; 0 when not set */
    enum rule_mode rule_modes[RULE_COUNT];

    struct llm_config llm;
    struct embedding_config embedding;
    struct knowledge_config knowledge;
    struct docket_config docket;
    struct privacy_config privacy;
};

/* Reads the environment, and the settings file when `with_settings`. Creates nothing. */
int config_load(struct config *config, bool with_settings, struct error *err);
/* The same with another settings file. */
int config_load_with(struct config *config, const char *settings_path, struct error *err);
/* A command's shell may lack the daemon's variables. So a temporary run that was given no TTL takes
 * the last run's, since the default could delete data, and it fails when the last run stored in a
 * server that it was not given. It likewise keeps to the variables that said what not to store.
 * Records this run. Call it holding the data directory's lock. */
int config_follow_last_run(struct config *config, struct error *err);
/* The same, recording nothing. */
int config_recall_last_run(struct config *config, struct error *err);
/* "60d" or "forever", which is 0. */
bool config_parse_ttl(struct str text, int64_t *ms);
void config_release(struct config *config);
/* `<data>/<name>`, owned by the caller. */
char *config_path(const struct config *config, const char *name);
/* A shell command with the port and the data directory before it, where they are not the usual. */
const char *config_add_variables(const struct config *config, struct arena *arena,
                                 const char *command);
/* "auto", "greptime" or "builtin". */
const char *engine_name(enum engine engine);
bool engine_parse(struct str name, enum engine *engine);

#endif
