#include "tma1/config/config.h"

#include "keys.h"
#include "store_variables.h"

#include "tma1/base/clock.h"
#include "tma1/base/shell.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_QUEUE_LIMIT_MB 1024
#define MAX_QUEUE_LIMIT_MB 1e9
#define BYTES_PER_MB (1024.0 * 1024.0)
#define MAX_TTL_MS (MS_PER_DAY * 365 * 10000)

static const char *const engine_names[] = {
    [ENGINE_AUTO] = "auto",
    [ENGINE_GREPTIME] = "greptime",
    [ENGINE_BUILTIN] = "builtin",
};

const char *engine_name(enum engine engine)
{
    return engine_names[engine];
}

bool engine_parse(struct str name, enum engine *engine)
{
    for (size_t i = 0; i < COUNT_OF(engine_names); i++) {
        if (str_is_nocase(name, engine_names[i])) {
            *engine = (enum engine)i;
            return true;
        }
    }
    return false;
}

static int load_directories(struct config *config, struct error *err)
{
    config->home = variable_text("HOME", NULL);
    if (!config->home) {
        const struct passwd *user = getpwuid(getuid());
        if (!user || !user->pw_dir || !*user->pw_dir)
            return error_set(err, "cannot find the home directory: set HOME");
        config->home = xstrdup(user->pw_dir);
    }
    config->data_dir = variable_text("TMA1_DATA_DIR", "~/.tma1");
    if (setting_make_absolute(&config->home, NULL, err) < 0)
        return -1;
    return setting_make_absolute(&config->data_dir, config->home, err);
}

static int64_t load_queue_limit(void)
{
    struct setting setting = setting_of_variable("TMA1_QUEUE_LIMIT_MB");
    double megabytes;
    if (str_to_double(setting.text, &megabytes) && megabytes * BYTES_PER_MB >= 1 &&
        megabytes <= MAX_QUEUE_LIMIT_MB)
        return (int64_t)(megabytes * BYTES_PER_MB);
    if (setting.text.len > 0)
        setting_warn(setting, "a positive number of megabytes");
    return (int64_t)(DEFAULT_QUEUE_LIMIT_MB * BYTES_PER_MB);
}

/* A month and a year are as long as GreptimeDB takes them to be: 30.44 and 365.25 days. */
bool config_parse_ttl(struct str text, int64_t *ms)
{
    static const struct {
        char letter;
        int64_t ms;
    } units[] = {
        {'s', MS_PER_SECOND},
        {'m', MS_PER_MINUTE},
        {'h', MS_PER_HOUR},
        {'d', MS_PER_DAY},
        {'w', 7 * MS_PER_DAY},
        {'M', 3044 * MS_PER_DAY / 100},
        {'y', 36525 * MS_PER_DAY / 100},
    };
    if (str_is(text, "forever")) {
        *ms = 0;
        return true;
    }
    int64_t count;
    if (text.len < 2 || text.ptr[0] == '+' || !str_to_int(str_head(text, text.len - 1), &count))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (units[i].letter == text.ptr[text.len - 1] && count > 0 &&
            count <= MAX_TTL_MS / units[i].ms) {
            *ms = count * units[i].ms;
            return true;
        }
    }
    return false;
}

static bool is_switched_on(const char *variable)
{
    struct str text = setting_of_variable(variable).text;
    return str_is(text, "1") || str_is_nocase(text, "true");
}

static void load_perception(struct config *config)
{
    config->injects = !is_switched_on("TMA1_DISABLE_INJECTION");
    config->writes_context_file = is_switched_on("TMA1_ENABLE_FILE_CALLBACK");
    config->echoes_post_tool_use = is_switched_on("TMA1_DEBUG_POSTTOOLUSE");
    struct setting threshold = setting_of_variable("TMA1_CONTEXT_PRESSURE_THRESHOLD");
    int64_t tokens;
    if (str_to_int(threshold.text, &tokens) && tokens > 0)
        config->context_threshold = tokens;
    else if (threshold.text.len > 0)
        setting_warn(threshold, "a number of tokens above 0");
}

/* Each agent's server starts in another folder, so a relative path is in the data directory. */
static char *docket_path_of(const struct config *config, struct str text)
{
    bool is_rooted = str_starts(text, "/") || str_starts(text, "~/");
    char *path = is_rooted ? str_dup(text) : xasprintf("%s/%.*s", config->data_dir, STR_ARG(text));
    (void)setting_make_absolute(&path, config->home, NULL);
    return path;
}

static void load_docket(struct config *config, struct settings *settings)
{
    struct str text = settings_get(settings, "TMA1_DOCKET_PATH", "docket_path").text;
    config->docket.path = docket_path_of(config, str_or(text, STR("docket.db")));
    text = settings_get(settings, "TMA1_DOCKET_EXEMPT_PATH", "docket_exempt_path").text;
    char *exempt = docket_path_of(config, text);
    config->docket.is_exempt = strcmp(exempt, config->docket.path) == 0;
    free(exempt);
}

static int load(struct config *config, struct settings *settings, bool with_settings,
                struct error *err)
{
    if (load_directories(config, err) < 0)
        return -1;
    if (with_settings) {
        char *path = config_path(config, SETTINGS_FILE);
        settings_load(settings, path);
        free(path);
    }
    config->host = variable_text("TMA1_HOST", "127.0.0.1");
    config->port = variable_port("TMA1_PORT", DEFAULT_PORT);
    config->queue_limit_bytes = load_queue_limit();
    load_perception(config);
    load_docket(config, settings);
    if (store_variables_load_engine(config, err) < 0 || keys_load(config, settings, err) < 0)
        return -1;
    return store_variables_load_servers(config, err);
}

static int load_afresh(struct config *config, struct settings *settings, bool with_settings,
                       struct error *err)
{
    *config = (struct config){0};
    int rc = load(config, settings, with_settings, err);
    settings_release(settings);
    if (rc < 0)
        config_release(config);
    return rc;
}

int config_load(struct config *config, bool with_settings, struct error *err)
{
    return load_afresh(config, &(struct settings){0}, with_settings, err);
}

int config_load_with(struct config *config, const char *settings_path, struct error *err)
{
    struct settings settings = {0};
    settings_load(&settings, settings_path);
    return load_afresh(config, &settings, false, err);
}

void config_release(struct config *config)
{
    struct greptime_config *greptime = &config->greptime;
    char *texts[] = {
        config->home,          config->data_dir,      config->host,
        config->data_ttl,      greptime->version,     greptime->binary,
        greptime->mirror,      greptime->url,         greptime->user,
        greptime->password,    greptime->reader_user, greptime->reader_password,
        greptime->ca_file,     greptime->database,    config->team.url,
        config->team.database, config->team.user,     config->team.password,
        config->llm.api_key,   config->llm.model,     config->llm.base_url,
        config->docket.path,
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    free(config->embedding.url);
    free(config->embedding.model);
    free(config->embedding.api_key);
    *config = (struct config){0};
}

const char *config_add_variables(const struct config *config, struct arena *arena,
                                 const char *command)
{
    if (!str_is(arena_printf(arena, "%s/.tma1", config->home), config->data_dir)) {
        const char *folder = shell_quote(arena, config->data_dir);
        command = arena_printf(arena, "TMA1_DATA_DIR=%s %s", folder, command).ptr;
    }
    if (config->port != DEFAULT_PORT)
        command = arena_printf(arena, "TMA1_PORT=%d %s", config->port, command).ptr;
    return command;
}

char *config_path(const struct config *config, const char *name)
{
    return xasprintf("%s/%s", config->data_dir, name);
}
