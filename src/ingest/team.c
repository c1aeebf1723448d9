#include "team.h"

static void on_store_changed(void *arg)
{
    struct team *team = arg;
    sender_enable(&team->sender, false);
    greeting_store_changed(&team->greeting);
}

void team_greet_again(struct team *team)
{
    if (team->store)
        on_store_changed(team);
}

static void on_greeted(void *arg)
{
    struct team *team = arg;
    sender_enable(&team->sender, true);
    team->sender.events.advanced(team->sender.events.arg);
}

int team_start(struct team *team, uv_loop_t *loop, const struct config *config,
               struct worker *worker, struct pump *pump, struct sender_events events,
               struct error *err)
{
    if (!config->team.url)
        return 0;
    team->config = *config;
    team->config.greptime = config->team;
    team->config.greptime.ca_file = config->greptime.ca_file;
    team->config.engine = ENGINE_GREPTIME;
    team->store = store_start(loop, &team->config, on_store_changed, team, err);
    if (!team->store)
        return error_wrap(err, "cannot use TMA1_TEAM_URL");
    team->greeting = (struct greeting){team->store, worker,        pump,           on_greeted,
                                       team,        &team->sender, .is_team = true};
    greeting_init(&team->greeting, loop);
    sender_init(&team->sender, loop, team->store, events);
    return 0;
}

static void on_store_stopped(void *arg)
{
    struct team *team = arg;
    team->store = NULL;
    sender_close(&team->sender);
    team->stopped(team->stopped_arg);
}

void team_stop(struct team *team, void (*stopped)(void *arg), void *arg)
{
    if (!team->store) {
        stopped(arg);
        return;
    }
    team->stopped = stopped;
    team->stopped_arg = arg;
    sender_enable(&team->sender, false);
    greeting_close(&team->greeting);
    store_stop(team->store, on_store_stopped, team);
}

/* Why the server takes nothing, or "". */
static const char *problem_of(const struct team *team)
{
    struct store_status status = store_status(team->store);
    if (status.state != STORE_READY)
        return status.has_failed ? status.problem : "";
    return team->greeting.problem.message[0] ? team->greeting.problem.message
                                             : team->sender.problem.message;
}

bool team_is_worth_waiting_for(const struct team *team)
{
    return team->store && problem_of(team)[0] == '\0';
}

void team_add_warning(const struct team *team, struct buf *warnings)
{
    if (team->store && problem_of(team)[0] != '\0')
        buf_printf(warnings, "rows for the team's server are queued: %s\n", problem_of(team));
}
