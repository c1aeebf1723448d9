#include "store_variables.h"

#include "source.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define TAG_CHARACTERS NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ.-"

/* The value is left out of the error, since it may hold a password. */
static int url_variable(const char *variable, char **url, struct error *err)
{
    struct str text = setting_of_variable(variable).text;
    if (text.len == 0)
        return 0;
    while (str_ends(text, "/"))
        text.len--;
    if (!str_starts(text, "http://") && !str_starts(text, "https://"))
        return error_set(err, "invalid %s: expected an http:// or https:// address", variable);
    *url = str_dup(text);
    return 0;
}

static int word_variable(const char *variable, const char *fallback, const char *characters,
                         const char *expected, char **word, struct error *err)
{
    struct setting setting = setting_of_variable(variable);
    *word = str_dup(str_or(setting.text, str_of(fallback)));
    if (strspn(*word, characters) != strlen(*word))
        return setting_invalid(setting, expected, err);
    return 0;
}

/* The names of one server's variables. */
struct server_variables {
    const char *url, *database, *user, *password;
};

static int load_server(struct greptime_config *server, struct server_variables names,
                       struct error *err)
{
    server->user = variable_text(names.user, NULL);
    server->password = variable_text(names.password, NULL);
    if (url_variable(names.url, &server->url, err) < 0)
        return -1;
    if (str_contains(str_of(server->url), "@"))
        return error_set(err, "invalid %s: give the login in %s and %s", names.url, names.user,
                         names.password);
    return word_variable(names.database, "tma1", NAME_CHARACTERS,
                         "lower-case letters, digits and '_'", &server->database, err);
}

static int load_team(struct config *config, struct error *err)
{
    const struct server_variables names = {"TMA1_TEAM_URL", "TMA1_TEAM_DATABASE", "TMA1_TEAM_USER",
                                           "TMA1_TEAM_PASSWORD"};
    const struct greptime_config *own = &config->greptime;
    if (load_server(&config->team, names, err) < 0)
        return -1;
    if (own->url && str_is(str_of(config->team.url), own->url) &&
        strcmp(config->team.database, own->database) == 0)
        return error_set(err,
                         "TMA1_TEAM_URL names the database that TMA1_GREPTIMEDB_URL already fills");
    return 0;
}

static int load_greptime(struct greptime_config *greptime, const char *home, struct error *err)
{
    const struct server_variables names = {"TMA1_GREPTIMEDB_URL", "TMA1_GREPTIMEDB_DATABASE",
                                           "TMA1_GREPTIMEDB_USER", "TMA1_GREPTIMEDB_PASSWORD"};
    greptime->reader_user = variable_text("TMA1_GREPTIMEDB_READER_USER", NULL);
    greptime->reader_password = variable_text("TMA1_GREPTIMEDB_READER_PASSWORD", NULL);
    greptime->grpc_port = variable_port("TMA1_GREPTIMEDB_GRPC_PORT", 14001);
    greptime->mysql_port = variable_port("TMA1_GREPTIMEDB_MYSQL_PORT", 14002);
    greptime->binary = variable_text("TMA1_GREPTIMEDB_BIN", NULL);
    greptime->ca_file = variable_text("TMA1_GREPTIMEDB_CA_FILE", NULL);
    if (setting_make_absolute(&greptime->binary, home, err) < 0 ||
        setting_make_absolute(&greptime->ca_file, home, err) < 0 ||
        url_variable("TMA1_GREPTIMEDB_MIRROR", &greptime->mirror, err) < 0 ||
        load_server(greptime, names, err) < 0)
        return -1;
    return word_variable("TMA1_GREPTIMEDB_VERSION", GREPTIME_PINNED_VERSION, TAG_CHARACTERS,
                         "a release tag such as " GREPTIME_PINNED_VERSION ", or latest",
                         &greptime->version, err);
}

int store_variables_load_engine(struct config *config, struct error *err)
{
    config->store_port = variable_port("TMA1_GREPTIMEDB_HTTP_PORT", 14000);
    struct setting engine = setting_of_variable("TMA1_ENGINE");
    if (engine.text.len > 0 && !engine_parse(engine.text, &config->engine))
        return setting_invalid(engine, "auto, greptime or builtin", err);
    struct setting auth = setting_of_variable("TMA1_GREPTIMEDB_AUTH");
    config->store_auth_off = str_is_nocase(auth.text, "off");
    if (auth.text.len > 0 && !config->store_auth_off && !str_is_nocase(auth.text, "on"))
        return setting_invalid(auth, "on or off", err);
    return 0;
}

int store_variables_load_servers(struct config *config, struct error *err)
{
    if (load_greptime(&config->greptime, config->home, err) < 0)
        return -1;
    return load_team(config, err);
}
