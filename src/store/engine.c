#include "engine.h"

#include "greptime/install.h"
#include "greptime/standalone.h"
#include "migrate/journal.h"

#include <stdlib.h>
#include <unistd.h>

static void choose(struct engine_setup *setup, enum engine engine, const char *reason)
{
    setup->engine = engine;
    str_copy(setup->reason, sizeof(setup->reason), str_of(reason));
}

static bool is_installed(const struct config *config)
{
    char *path = config_path(config, INSTALL_PROGRAM);
    bool found = access(path, X_OK) == 0;
    free(path);
    return found;
}

/* True while either engine would do: nothing names one, and there is no data to hide. */
static bool is_open_choice(const struct engine_setup *setup)
{
    const struct config *config = setup->config;
    return config->engine == ENGINE_AUTO && setup->recorded.engine == ENGINE_AUTO &&
           !config->greptime.binary && !standalone_has_data(config);
}

static void choose_local(struct engine_setup *setup)
{
    const struct config *config = setup->config;
    if (config->engine != ENGINE_AUTO)
        choose(setup, config->engine, "TMA1_ENGINE named it");
    else if (setup->recorded.engine != ENGINE_AUTO)
        choose(setup, setup->recorded.engine, setup->recorded.reason);
    else if (config->greptime.binary)
        choose(setup, ENGINE_GREPTIME, "TMA1_GREPTIMEDB_BIN named a program");
    else if (standalone_has_data(config))
        choose(setup, ENGINE_GREPTIME, "the data directory holds its data");
    else if (config->temporary && !is_installed(config))
        choose(setup, ENGINE_BUILTIN, "the daemon has not chosen an engine yet");
    else
        choose(setup, ENGINE_GREPTIME, "it is the default");
}

static int init_local(struct engine_setup *setup, struct error *err)
{
    const struct config *config = setup->config;
    if (choice_load(config, &setup->recorded, err) < 0)
        return -1;
    choose_local(setup);
    setup->endpoint.database = "public";
    if (!config->store_auth_off) {
        struct credentials *credentials = &setup->credentials;
        if (credentials_ensure(config, credentials, err) < 0)
            return -1;
        setup->endpoint.writer = (struct login){CREDENTIALS_WRITER, credentials->writer_password};
        setup->endpoint.reader = (struct login){CREDENTIALS_READER, credentials->reader_password};
    }
    return launch_init(&setup->launch, config, err);
}

static int init_remote(struct engine_setup *setup, struct error *err)
{
    const struct greptime_config *server = &setup->config->greptime;
    if (setup->config->engine == ENGINE_BUILTIN)
        return error_set(err, "TMA1_GREPTIMEDB_URL and TMA1_ENGINE=builtin exclude each other");
    choose(setup, ENGINE_GREPTIME, "TMA1_GREPTIMEDB_URL names a server");
    struct login writer = {server->user, server->password};
    struct login reader = {server->reader_user, server->reader_password};
    setup->endpoint = (struct endpoint){
        .url = server->url,
        .database = server->database,
        .writer = writer,
        .reader = reader.user ? reader : writer,
        .remote = true,
        .ca_file = server->ca_file,
    };
    return 0;
}

int engine_setup_init(struct engine_setup *setup, const struct config *config, struct error *err)
{
    *setup = (struct engine_setup){.config = config};
    int rc = config->greptime.url ? init_remote(setup, err) : init_local(setup, err);
    if (rc < 0)
        engine_setup_release(setup);
    return rc;
}

/* A short-lived command neither changes a choice nor makes its stand-in one. */
static bool may_record(const struct engine_setup *setup)
{
    if (!setup->config->temporary)
        return true;
    return setup->recorded.engine == ENGINE_AUTO &&
           !(setup->engine == ENGINE_BUILTIN && is_open_choice(setup));
}

static int record(struct engine_setup *setup, struct error *err)
{
    struct choice *recorded = &setup->recorded;
    if (recorded->engine != ENGINE_AUTO && recorded->engine != setup->engine)
        log_warn("the other engine's rows stay in the data directory, and are not shown",
                 LOG_TEXT("other", engine_name(recorded->engine)));
    if (recorded->engine != setup->engine && may_record(setup)) {
        recorded->engine = setup->engine;
        str_copy(recorded->reason, sizeof(recorded->reason), str_of(setup->reason));
    }
    if (recorded->engine == ENGINE_AUTO)
        return 0;
    return choice_save(setup->config, recorded, err);
}

static void announce(struct engine_setup *setup)
{
    log_info("engine chosen", LOG_TEXT("engine", engine_name(setup->engine)),
             LOG_TEXT("reason", setup->reason));
    setup->hooks.chosen(setup->hooks.arg);
}

static void run_builtin(struct engine_setup *setup)
{
    struct error err;
    launch_builtin(&setup->launch, setup->config);
    if (record(setup, &err) < 0)
        setup->hooks.failed(err.message, setup->hooks.arg);
    else
        announce(setup);
}

static void on_waiting(const char *why, void *arg)
{
    const struct engine_setup *setup = arg;
    setup->hooks.waiting(why, setup->hooks.arg);
}

/* The version is recorded first, since opening the data may already change it. */
static void on_found(const char *program, const char *version, void *arg)
{
    struct engine_setup *setup = arg;
    struct error err;
    str_copy(setup->version, VERSION_SIZE, str_of(version));
    str_copy(setup->recorded.data_version, VERSION_SIZE, str_of(version));
    if (!setup->is_migrating)
        journal_remove(setup->config);
    if (standalone_prepare(&setup->launch, setup->config, program, &err) < 0 ||
        record(setup, &err) < 0)
        setup->hooks.failed(err.message, setup->hooks.arg);
    else
        announce(setup);
}

static void on_not_found(const char *why, void *arg)
{
    struct engine_setup *setup = arg;
    if (!is_open_choice(setup)) {
        setup->hooks.failed(why, setup->hooks.arg);
        return;
    }
    log_warn("using the built-in store; set TMA1_ENGINE=greptime to try GreptimeDB again",
             LOG_TEXT("cause", why));
    choose(setup, ENGINE_BUILTIN, why);
    run_builtin(setup);
}

void engine_setup_start(struct engine_setup *setup, uv_loop_t *loop, struct engine_hooks hooks)
{
    setup->hooks = hooks;
    if (setup->endpoint.remote) {
        announce(setup);
    } else if (setup->engine == ENGINE_BUILTIN) {
        run_builtin(setup);
    } else {
        struct install_options options = {
            .config = setup->config,
            .choice = &setup->recorded,
            .may_download = !setup->config->temporary || setup->is_migrating,
            .has_fallback = is_open_choice(setup) || setup->is_migrating,
            .waiting = on_waiting,
            .found = on_found,
            .failed = on_not_found,
            .arg = setup,
        };
        setup->install = install_start(loop, &options);
    }
}

static void on_install_closed(void *arg)
{
    struct engine_setup *setup = arg;
    setup->install = NULL;
    setup->closed(setup->hooks.arg);
}

void engine_setup_close(struct engine_setup *setup, void (*closed)(void *arg))
{
    setup->closed = closed;
    if (setup->install)
        install_close(setup->install, on_install_closed);
    else
        closed(setup->hooks.arg);
}

void engine_setup_release(struct engine_setup *setup)
{
    launch_release(&setup->launch);
}
