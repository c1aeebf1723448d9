/* The daemon, its store, and what they took in. */
#include "examination.h"

#include "tma1/base/clock.h"
#include "tma1/base/version.h"

#include <errno.h>
#include <unistd.h>

/* A loss is a problem for this long, and after that only a number. */
#define LOSS_IS_NEWS_MS MS_PER_DAY

/* Tries the daemon's address as the daemon would, without listening or connecting. */
static bool is_port_taken(const struct config *config)
{
    struct sockaddr_storage address;
    const char *host = str_is(str_of(config->host), "localhost") ? "127.0.0.1" : config->host;
    socklen_t size = sizeof(struct sockaddr_in);
    if (uv_ip4_addr(host, config->port, (struct sockaddr_in *)&address) < 0) {
        size = sizeof(struct sockaddr_in6);
        if (uv_ip6_addr(host, config->port, (struct sockaddr_in6 *)&address) < 0)
            return false;
    }
    int fd = socket(address.ss_family, SOCK_STREAM, 0);
    if (fd < 0)
        return false;
    (void)setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    bool is_taken = bind(fd, (struct sockaddr *)&address, size) < 0 && errno == EADDRINUSE;
    close(fd);
    return is_taken;
}

static void note_absence(struct doctor *doctor)
{
    int port = doctor->config.port;
    struct problem problem = {LEVEL_FAIL, "daemon"};
    if (is_port_taken(&doctor->config)) {
        problem.message = DOCTOR_TEXT(doctor, "another program has the daemon's port, %d", port);
        problem.fix = DOCTOR_TEXT(doctor, "lsof -nP -iTCP:%d -sTCP:LISTEN", port);
        problem.advice = "stop that program, or choose another TMA1_PORT; if it is a tma1, set "
                         "TMA1_DATA_DIR to its data directory";
        doctor_note(doctor, problem);
    }
    problem.message = "the daemon is not running, so agents get no context and their OTLP is lost";
    problem.fix = doctor_tma1(doctor, "");
    problem.advice = NULL;
    doctor_note(doctor, problem);
}

void doctor_check_daemon(struct doctor *doctor)
{
    struct writer *out = &doctor->report;
    write_open(out, "daemon", '{');
    write_bool(out, "running", doctor->daemon == DAEMON_RUNNING);
    if (doctor->daemon != DAEMON_ABSENT)
        write_int(out, "pid", doctor->daemon_pid);
    write_text(out, "version", str_of(tma1_version));
    write_text_if_any(out, "dashboard", str_of(doctor->dashboard));
    write_text(out, "data_dir", str_of(doctor->config.data_dir));
    write_close(out, '}');

    if (doctor->daemon == DAEMON_ABSENT) {
        note_absence(doctor);
    } else if (doctor->daemon == DAEMON_SILENT) {
        const char *message = DOCTOR_TEXT(doctor, "the daemon, pid %ld, gives no report: %s",
                                          doctor->daemon_pid, doctor->silence);
        doctor_note_restart(doctor, (struct problem){LEVEL_FAIL, "daemon", message}, NULL);
    } else if (doctor->caller_version.len > 0 && !str_is(doctor->caller_version, tma1_version)) {
        const char *message = DOCTOR_TEXT(doctor, "the daemon is version %s and this command is %s",
                                          tma1_version, doctor->caller_version.ptr);
        doctor_note_restart(doctor, (struct problem){LEVEL_WARN, "daemon", message}, NULL);
    }
}

void doctor_check_store(struct doctor *doctor)
{
    struct writer *out = &doctor->report;
    const struct store_status *store = &doctor->store;
    bool has_daemon = doctor->daemon == DAEMON_RUNNING;
    write_open(out, "store", '{');
    write_bool(out, "ready", has_daemon && store->state == STORE_READY);
    if (has_daemon) {
        write_text(out, "engine", str_of(store->engine));
        write_text(out, "engine_reason", str_of(store->reason));
        write_int(out, "restarts", store->restarts);
        write_int(out, "queued_rows", doctor->queued_rows);
    }
    write_close(out, '}');

    if (!has_daemon || store->state == STORE_READY)
        return;
    if (store->has_failed) {
        const char *message = DOCTOR_TEXT(doctor, "the store is not ready: %s", store->problem);
        doctor_note_restart(doctor, (struct problem){LEVEL_FAIL, "store", message},
                            "if the store does not return once the cause is gone");
    } else {
        doctor_note(doctor, (struct problem){LEVEL_INFO, "store", "the store is starting",
                                             doctor_tma1(doctor, "sync"),
                                             "it returns once the store has caught up"});
    }
}

static void note_ledger(struct doctor *doctor, const struct error *err)
{
    const char *path = shell_quote(&doctor->arena, doctor->intake.ledger_path);
    struct problem problem = {LEVEL_FAIL, "intake", DOCTOR_TEXT(doctor, "%s", err->message)};
    if (err->code == EBADMSG) {
        problem.fix = doctor_tma1(doctor, "sync");
        problem.advice = "it returns once the ledger is rebuilt";
    } else {
        problem.fix = DOCTOR_TEXT(doctor, "ls -l %s", path);
        problem.advice = "it must be yours, and written by this release or an older one";
    }
    doctor_note(doctor, problem);
}

static void note_losses(struct doctor *doctor, const struct losses *losses, const char *what,
                        struct problem problem)
{
    if (losses->last_ms == 0 || doctor->now_ms - losses->last_ms > LOSS_IS_NEWS_MS)
        return;
    problem.message =
        DOCTOR_TEXT(doctor, "%s in the last day (%lld in all)%s%s", what, (long long)losses->count,
                    losses->last_cause[0] ? ": " : "", losses->last_cause);
    doctor_note(doctor, problem);
}

static void note_warnings(struct doctor *doctor)
{
    struct str warning;
    for (struct str rest = doctor->warnings; str_split(&rest, '\n', &warning);) {
        /* That one sums up what each agent's check says. */
        if (str_contains(warning, " not counted: cannot read "))
            continue;
        doctor_note(doctor,
                    (struct problem){LEVEL_WARN, "intake", arena_copy(&doctor->arena, warning).ptr,
                                     doctor_tma1(doctor, "sync"), "once the cause is gone"});
    }
}

void doctor_check_intake(struct doctor *doctor)
{
    const struct intake *intake = &doctor->intake;
    struct error err = {0};
    if (intake_read(&doctor->config, &doctor->arena, &doctor->intake, &err) < 0)
        note_ledger(doctor, &err);
    int64_t skipped_lines = 0;
    for (size_t i = 0; i < doctor->source_count; i++)
        skipped_lines += doctor->sources[i].skipped_lines;

    struct writer *out = &doctor->report;
    write_open(out, "intake", '{');
    write_int(out, "spooled_hooks", intake->spooled_hooks);
    write_int(out, "dropped", intake->dropped.count);
    write_int(out, "rejected_otlp_requests", intake->rejected_otlp.count);
    write_int(out, "skipped_lines", skipped_lines);
    write_close(out, '}');

    note_losses(doctor, &intake->dropped, "events or rows were dropped",
                (struct problem){LEVEL_WARN, "intake", .fix = doctor_tma1(doctor, "status"),
                                 .advice = "the daemon's log names each cause; if a queue was "
                                           "full, raise TMA1_QUEUE_LIMIT_MB"});
    note_losses(doctor, &intake->rejected_otlp, "OTLP requests were rejected",
                (struct problem){LEVEL_WARN, "intake",
                                 .fix = "export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
                                 .advice = "where the sender starts, with gzip or no compression"});
    note_warnings(doctor);
}
