/* A check is a command line that builds, lints or tests. */
#ifndef TMA1_PERCEPTION_CHECK_H
#define TMA1_PERCEPTION_CHECK_H

#include "tma1/perception/programs.h"

#include "tma1/agents/records.h"

#define CHECK_PARTS_MAX 6

/* What a check is limited to: a path, a package or a name. */
struct operand {
    struct str text;
    struct str path; /* what it names if it is a path */
    bool is_absolute;
};

/* One simple command of the line that checks something. */
struct check_part {
    struct program program;
    const struct operand *operands;
    size_t operand_count;
    bool has_filter; /* it selects tests by name */
    bool is_recursive;
};

struct check {
    enum check_kind kind; /* the greatest of its parts' */
    struct str text;      /* its parts, without cd, variables, redirections or pipes */
    struct str directory;
    uint64_t key; /* of those two */
    struct check_part parts[CHECK_PARTS_MAX];
    size_t part_count;
    bool hides_failure; /* it may exit with 0 although a part failed */
    bool has_sequel;    /* it may exit with an error although every part passed */
    bool is_in_background;
};

enum check_result {
    CHECK_UNKNOWN,
    CHECK_PASSED,
    CHECK_FAILED,
};

/* Returns false for any other command. All of `*check` lives in `arena`. */
bool check_parse(struct arena *arena, struct str command, struct str cwd, struct check *check);
/* How a run of it ended, by its exit code and its output. */
enum check_result check_judge(const struct check *check, const struct tool *tool);
/* True when a pass of `wider` shows that `narrower` would pass too. */
bool check_covers(const struct check *wider, const struct check *narrower);

#endif
