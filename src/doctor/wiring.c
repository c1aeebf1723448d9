/* What is wrong with the way an agent is connected to tma1. */
#include "examination.h"

#include "tma1/base/clock.h"

#include <sys/stat.h>

/* An agent also writes its files a little after its last hook, and while it is idle. */
#define INSTALL_GRACE_MS MS_PER_MINUTE
#define SILENCE_GRACE_MS MS_PER_HOUR

struct part_kind {
    const char *check;
    const char *noun;
    enum level unwired;  /* when it is absent or taken, which a user may have chosen */
    enum level dangling; /* when its program is gone */
    const char *lacking; /* what being without it means */
};

static const struct part_kind hooks_kind = {"hooks", "the hooks", LEVEL_WARN, LEVEL_FAIL,
                                            "the agent gets no context"};
static const struct part_kind mcp_kind = {"mcp", "the MCP entry", LEVEL_WARN, LEVEL_FAIL,
                                          "the agent cannot ask tma1"};
static const struct part_kind otlp_kind = {"otlp", "the OTLP settings", LEVEL_INFO, LEVEL_WARN,
                                           "calls that reach no file are not counted"};
static const struct part_kind skills_kind = {"skills", "the skills", LEVEL_INFO, LEVEL_WARN,
                                             "the agent lacks tma1's commands"};

/* A repair leaves the current folder alone, and OTLP off where it was left off. */
static const char *install_command(struct doctor *doctor, const struct inspection *inspection,
                                   const struct part_kind *kind)
{
    bool is_repair = inspection->installed;
    bool stays_off = is_repair && kind != &otlp_kind && inspection->otlp.state == WIRING_ABSENT;
    return doctor_tma1(doctor, DOCTOR_TEXT(doctor, "install --adapter %s%s%s", inspection->adapter,
                                           is_repair ? " --skip-project-files" : "",
                                           stays_off ? " --no-otlp" : ""));
}

static const char *edit_command(struct doctor *doctor, const struct wiring_part *part)
{
    return DOCTOR_TEXT(doctor, "${EDITOR:-vi} %s", shell_quote(&doctor->arena, part->path));
}

static void check_part(struct doctor *doctor, const struct inspection *inspection,
                       const struct wiring_part *part, const struct part_kind *kind)
{
    if (!inspection->installed && part->state != WIRING_UNREADABLE)
        return;
    struct problem problem = {LEVEL_WARN, kind->check,
                              .fix = install_command(doctor, inspection, kind)};
    const char *detail = part->detail[0] ? DOCTOR_TEXT(doctor, ": %s", part->detail) : "";
    struct str variable;
    switch (part->state) {
    case WIRING_UNSUPPORTED:
    case WIRING_OK:
        return;
    case WIRING_ABSENT:
        problem.level = kind->unwired;
        problem.message = DOCTOR_TEXT(doctor, "without %s, %s", kind->noun, kind->lacking);
        if (str_after(str_of(part->detail), "start it with ", &variable)) {
            problem.fix = DOCTOR_TEXT(doctor, "export %s", variable.ptr);
            problem.advice = "in the shell that starts the agent";
        }
        break;
    case WIRING_STALE:
        if (part->target[0] == '/' && !part->target_exists)
            problem.level = kind->dangling;
        problem.message = DOCTOR_TEXT(doctor, "%s must be updated%s", kind->noun, detail);
        break;
    case WIRING_FOREIGN:
        problem.level = kind->unwired;
        problem.message = DOCTOR_TEXT(doctor, "%s%s", kind->lacking, detail);
        if (part->path[0] != '\0') {
            problem.advice = DOCTOR_TEXT(doctor, "to remove that, then run: %s", problem.fix);
            problem.fix = edit_command(doctor, part);
        }
        break;
    case WIRING_UNREADABLE:
        problem.message = str_contains(str_of(part->detail), part->path)
                              ? part->detail
                              : DOCTOR_TEXT(doctor, "cannot use '%s'%s", part->path, detail);
        problem.advice = DOCTOR_TEXT(doctor, "to mend it, then run: %s", problem.fix);
        problem.fix = edit_command(doctor, part);
        break;
    }
    doctor_note(doctor, problem);
}

/* True when the agent has written its files well after this part was set up. */
static bool has_worked_since(const struct wiring_part *part, int64_t newest_ms)
{
    struct stat info;
    return part->state == WIRING_OK && stat(part->path, &info) == 0 &&
           newest_ms > (int64_t)info.st_mtime * MS_PER_SECOND + INSTALL_GRACE_MS;
}

/* True when it was heard about as lately as the agent wrote its files. */
static bool is_heard(int64_t heard_ms, int64_t newest_ms)
{
    return heard_ms > 0 && newest_ms <= heard_ms + SILENCE_GRACE_MS;
}

static void check_hearing(struct doctor *doctor, const struct inspection *inspection,
                          struct hearing heard, int64_t newest_ms)
{
    if (inspection->untrusted_hook_count > 0) {
        const char *message =
            DOCTOR_TEXT(doctor, "%d of the %d hooks are not trusted, so they do not run",
                        inspection->untrusted_hook_count, inspection->hook_count);
        doctor_note(doctor, (struct problem){LEVEL_WARN, "hooks", message, inspection->adapter,
                                             "then type /hooks and trust the entries of tma1"});
        return;
    }
    if (doctor->daemon != DAEMON_RUNNING || doctor->intake.spooled_hooks > 0)
        return;
    if (has_worked_since(&inspection->hooks, newest_ms) && !is_heard(heard.hook_ms, newest_ms)) {
        struct problem problem = {LEVEL_WARN, "hooks"};
        problem.message = "the agent has been working, and its hooks were not heard";
        problem.fix = install_command(doctor, inspection, &hooks_kind);
        problem.advice = "then start the agent again, and see that /hooks lists those of tma1";
        doctor_note(doctor, problem);
    }
    /* OTLP is also lost while the daemon is away, so only a total silence means something. */
    if (has_worked_since(&inspection->otlp, newest_ms) && heard.otlp_ms == 0) {
        struct problem problem = {LEVEL_INFO, "otlp"};
        problem.message = "the agent has been working, and its OTLP was never heard";
        problem.fix = install_command(doctor, inspection, &otlp_kind);
        problem.advice = "then start the agent again, with any background server that it keeps";
        doctor_note(doctor, problem);
    }
}

void doctor_check_wiring(struct doctor *doctor, const struct inspection *inspection,
                         struct hearing heard, int64_t newest_ms)
{
    size_t known_problems = doctor->problem_count;
    check_part(doctor, inspection, &inspection->hooks, &hooks_kind);
    check_part(doctor, inspection, &inspection->mcp, &mcp_kind);
    /* What is heard was switched on somewhere else, such as in the agent's own shell. */
    if (inspection->otlp.state != WIRING_ABSENT || !is_heard(heard.otlp_ms, newest_ms))
        check_part(doctor, inspection, &inspection->otlp, &otlp_kind);
    check_part(doctor, inspection, &inspection->skills, &skills_kind);
    if (inspection->installed) {
        check_hearing(doctor, inspection, heard, newest_ms);
    } else if (doctor->problem_count == known_problems && !is_heard(heard.hook_ms, newest_ms)) {
        bool has_hooks = inspection->hooks.state != WIRING_UNSUPPORTED;
        const char *message = DOCTOR_TEXT(doctor, "not connected: its files are counted, but %s",
                                          (has_hooks ? hooks_kind : mcp_kind).lacking);
        doctor_note(doctor, (struct problem){has_hooks ? LEVEL_WARN : LEVEL_INFO, "install",
                                             message, install_command(doctor, inspection, NULL)});
    }
}
