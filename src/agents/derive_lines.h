/* What one line of a command's output says. Lines come without colour codes, and not blank. */
#ifndef TMA1_AGENTS_DERIVE_LINES_H
#define TMA1_AGENTS_DERIVE_LINES_H

#include "tma1/agents/derive.h"

/* How well a line names what went wrong. */
enum error_rank {
    RANK_NONE,
    RANK_MENTION,   /* something failed: a summary, an exit status, a log line */
    RANK_TEST,      /* this test failed */
    RANK_DIAGNOSIS, /* why: a compiler's error, an exception, a panic */
};

/* `line` keeps its indentation. */
enum error_rank derive_error_rank(struct str line);

/* What earlier lines said about the ones to come. It starts zeroed. */
struct test_reader {
    bool in_mocha_failures;
    int mocha_title_lines; /* how many more lines the title of a failure may take */
    bool in_jest_file;
    bool in_ctest_failures;
    bool in_cargo_successes;
};

/* The test that a trimmed line reports as failed, or an empty string. */
struct str derive_failed_test(struct test_reader *reader, struct str line);

/* The number of digits that `text` starts with. */
static inline size_t leading_digits(struct str text)
{
    return str_leading(text, DIGITS);
}

#endif
