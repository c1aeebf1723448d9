/* The problems found, and the commands that fix them. */
#include "examination.h"

#include <string.h>

static const char *const level_names[] = {"info", "warn", "fail"};

void doctor_note(struct doctor *doctor, struct problem problem)
{
    problem.agent = doctor->agent;
    for (size_t i = 0; i < doctor->problem_count; i++) {
        const struct problem *known = &doctor->problems[i];
        if (known->agent == problem.agent && strcmp(known->message, problem.message) == 0)
            return;
    }
    doctor->problems = xgrow(doctor->problems, &doctor->problem_capacity, doctor->problem_count + 1,
                             sizeof(problem));
    doctor->problems[doctor->problem_count++] = problem;
}

const char *doctor_status(const struct doctor *doctor, const char *agent)
{
    enum level worst = LEVEL_INFO;
    for (size_t i = 0; i < doctor->problem_count; i++) {
        const struct problem *problem = &doctor->problems[i];
        if ((!agent || str_is(str_of(problem->agent), agent)) && problem->level > worst)
            worst = problem->level;
    }
    return worst == LEVEL_INFO ? "ok" : level_names[worst];
}

static void write_problem(struct writer *out, const struct problem *problem)
{
    write_open(out, NULL, '{');
    write_text(out, "level", str_of(level_names[problem->level]));
    write_text(out, "check", str_of(problem->check));
    write_text_if_any(out, "agent", str_of(problem->agent));
    write_text(out, "message", str_of(problem->message));
    write_text(out, "fix", str_of(problem->fix));
    write_text_if_any(out, "advice", str_of(problem->advice));
    write_close(out, '}');
}

void doctor_write_problems(struct doctor *doctor)
{
    write_open(&doctor->report, "problems", '[');
    for (int level = LEVEL_FAIL; level >= LEVEL_INFO; level--) {
        for (size_t i = 0; i < doctor->problem_count; i++) {
            if ((int)doctor->problems[i].level == level)
                write_problem(&doctor->report, &doctor->problems[i]);
        }
    }
    write_close(&doctor->report, ']');
}

const char *doctor_tma1(struct doctor *doctor, const char *arguments)
{
    const char *command = arguments[0] ? DOCTOR_TEXT(doctor, "tma1 %s", arguments) : "tma1";
    return config_add_variables(&doctor->config, &doctor->arena, command);
}

void doctor_note_restart(struct doctor *doctor, struct problem problem, const char *when)
{
    /* One that hangs or is suspended would not act on a plain signal. */
    const char *force = doctor->daemon == DAEMON_SILENT ? "-9 " : "";
    problem.fix = DOCTOR_TEXT(doctor, "kill %s%ld", force, doctor->daemon_pid);
    problem.advice =
        DOCTOR_TEXT(doctor, "then start the daemon again%s%s", when ? " " : "", when ? when : "");
    doctor_note(doctor, problem);
}
