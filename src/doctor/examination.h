/* What the parts of the doctor share. Each check writes its members of the report, and notes the
 * problems that it finds. */
#ifndef TMA1_DOCTOR_EXAMINATION_H
#define TMA1_DOCTOR_EXAMINATION_H

#include "tma1/base/json_writer.h"
#include "tma1/base/shell.h"
#include "tma1/doctor/doctor.h"
#include "tma1/ingest/intake.h"
#include "tma1/setup/inspect.h"

enum level {
    LEVEL_INFO,
    LEVEL_WARN,
    LEVEL_FAIL,
};

/* Its texts are literals, or live in the doctor's arena. */
struct problem {
    enum level level;
    const char *check;
    const char *message;
    const char *fix;    /* a shell command */
    const char *advice; /* may be NULL */
    const char *agent;  /* set by doctor_note */
};

enum daemon_state {
    DAEMON_ABSENT,
    DAEMON_SILENT,
    DAEMON_RUNNING,
};

struct doctor {
    struct arena arena;
    struct config config; /* only its home, data_dir, host, port, knowledge and docket */
    int64_t now_ms;

    enum daemon_state daemon;
    long daemon_pid;
    const char *silence;
    const char *dashboard;
    struct store_status store; /* only its state, engine, restarts, problem, has_failed, reason */
    int64_t queued_rows;
    struct str warnings;

    struct source *sources;
    size_t source_count;
    struct str caller_version;
    struct str caller_folders;
    struct intake intake;
    const char *embedding_failure; /* NULL when there is none */

    const char *agent; /* the one being checked, or NULL */
    struct problem *problems;
    size_t problem_count;
    size_t problem_capacity;
    struct writer report;
};

#define DOCTOR_TEXT(doctor, ...) (arena_printf(&(doctor)->arena, __VA_ARGS__).ptr)

/* Notes a problem of the agent being checked, unless it has one with that message. */
void doctor_note(struct doctor *doctor, struct problem problem);
/* "ok", "warn" or "fail": the worst problem of that agent, or with NULL of all. */
const char *doctor_status(const struct doctor *doctor, const char *agent);
void doctor_write_problems(struct doctor *doctor);

/* A `tma1` command, after the variables that it needs to mean this daemon. */
const char *doctor_tma1(struct doctor *doctor, const char *arguments);
/* The problem, with a restart of the daemon as its fix. `when` may be NULL. */
void doctor_note_restart(struct doctor *doctor, struct problem problem, const char *when);

void doctor_check_daemon(struct doctor *doctor);
void doctor_check_store(struct doctor *doctor);
void doctor_check_disk(struct doctor *doctor);
/* Fills in `intake`, which the agents' check needs. */
void doctor_check_intake(struct doctor *doctor);
void doctor_check_knowledge(struct doctor *doctor);
void doctor_check_agents(struct doctor *doctor);
/* `newest_ms` is when the agent last wrote one of its files, or 0. */
void doctor_check_wiring(struct doctor *doctor, const struct inspection *inspection,
                         struct hearing heard, int64_t newest_ms);

#endif
