#include "examination.h"

#include "tma1/base/clock.h"

#include <stdlib.h>
#include <unistd.h>

static const char *keep(struct doctor *doctor, const char *text)
{
    return arena_copy(&doctor->arena, str_of(text)).ptr;
}

struct doctor *doctor_new(const struct config *config)
{
    struct doctor *doctor = xcalloc(1, sizeof(*doctor));
    doctor->config.home = xstrdup(config->home);
    doctor->config.data_dir = xstrdup(config->data_dir);
    doctor->config.host = xstrdup(config->host);
    doctor->config.port = config->port;
    doctor->config.knowledge = config->knowledge;
    doctor->config.docket =
        (struct docket_config){xstrdup(config->docket.path), config->docket.is_exempt};
    return doctor;
}

void doctor_free(struct doctor *doctor)
{
    config_release(&doctor->config);
    arena_release(&doctor->arena);
    buf_release(&doctor->report.text);
    free(doctor->problems);
    free(doctor);
}

void doctor_see_daemon(struct doctor *doctor, int port, const char *dashboard,
                       const struct store_status *store, const struct ingest_status *ingest)
{
    doctor->daemon = DAEMON_RUNNING;
    doctor->daemon_pid = (long)getpid();
    doctor->config.port = port;
    doctor->dashboard = keep(doctor, dashboard);
    doctor->store = (struct store_status){
        .state = store->state,
        .engine = keep(doctor, store->engine),
        .restarts = store->restarts,
        .problem = keep(doctor, store->problem),
        .has_failed = store->has_failed,
        .reason = keep(doctor, store->reason),
    };
    doctor->queued_rows = ingest->queued_rows;
    doctor->warnings = arena_copy(&doctor->arena, ingest->warnings);
}

void doctor_see_silent_daemon(struct doctor *doctor, long pid, const char *cause)
{
    doctor->daemon = DAEMON_SILENT;
    doctor->daemon_pid = pid;
    doctor->silence = keep(doctor, cause);
}

void doctor_see_sources(struct doctor *doctor, const struct source *sources, size_t count)
{
    doctor->sources = arena_alloc(&doctor->arena, count * sizeof(*sources));
    doctor->source_count = count;
    for (size_t i = 0; i < count; i++) {
        struct source *copy = &doctor->sources[i];
        struct source_place *places =
            arena_alloc(&doctor->arena, sources[i].place_count * sizeof(*places));
        for (size_t at = 0; at < sources[i].place_count; at++) {
            places[at] = sources[i].places[at];
            places[at].path = keep(doctor, places[at].path);
        }
        *copy = sources[i];
        copy->agent = keep(doctor, copy->agent);
        copy->problem = keep(doctor, copy->problem);
        copy->places = places;
    }
}

void doctor_see_embedding_failure(struct doctor *doctor, struct str cause)
{
    doctor->embedding_failure = arena_copy(&doctor->arena, cause).ptr;
}

void doctor_see_caller(struct doctor *doctor, struct str version, struct str folders)
{
    doctor->caller_version = arena_copy(&doctor->arena, version);
    doctor->caller_folders = arena_copy(&doctor->arena, folders);
}

struct str doctor_examine(struct doctor *doctor)
{
    struct writer *out = &doctor->report;
    doctor->now_ms = clock_now_ms();
    write_open(out, NULL, '{');
    write_time(out, "checked_at", doctor->now_ms);
    doctor_check_daemon(doctor);
    doctor_check_store(doctor);
    doctor_check_disk(doctor);
    doctor_check_intake(doctor);
    doctor_check_knowledge(doctor);
    doctor_check_agents(doctor);
    doctor_write_problems(doctor);
    write_text(out, "status", str_of(doctor_status(doctor, NULL)));
    write_close(out, '}');
    return buf_str(&out->text);
}
