/* Which programs build, lint or test. */
#ifndef TMA1_PERCEPTION_PROGRAMS_H
#define TMA1_PERCEPTION_PROGRAMS_H

#include "tma1/perception/shell.h"

enum check_kind {
    CHECK_NONE,
    CHECK_LINT,
    CHECK_BUILD,
    CHECK_TEST,
};

struct program {
    enum check_kind kind;
    struct str name;       /* "go", "pytest", "test.sh" */
    struct str verb;       /* "test", "lint:go", or empty */
    bool tests_build;      /* its tests compile all that its build does */
    bool runs_tasks;       /* its verbs are the project's own, and stand for other programs */
    size_t first_argument; /* the index of the first word after the name and verb */
};

/* Its texts point into the command's words. */
struct program program_of(const struct simple_command *command);
/* True when `task` is one of the project's own, and may well run `other`. */
bool program_stands_for(const struct program *task, const struct program *other);
/* For two verbs of one program: true when the first does all that the second does. */
bool program_includes(const struct program *wide, const struct program *narrow);
bool program_is_shell(struct str word);

#endif
