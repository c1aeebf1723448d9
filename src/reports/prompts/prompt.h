/* One typed prompt: what it says, what followed it, and what that scores. */
#ifndef TMA1_REPORTS_PROMPTS_PROMPT_H
#define TMA1_REPORTS_PROMPTS_PROMPT_H

#include "tma1/base/map.h"
#include "tma1/reports/prompts.h"

#define PROMPT_SUGGESTIONS_MAX 5
#define PROMPT_TOOL_NAMES_MAX 12
#define PROMPT_NO_VERB "other"

struct wording {
    size_t length; /* in characters, as is `fenced_length` */
    size_t paths;  /* distinct, as are identifiers and behaviour words */
    size_t identifiers;
    size_t behaviour_words;
    size_t code_spans;
    size_t fenced_length;
    bool has_fence;
    bool names_error;
    bool has_quotation;
    bool names_line;
    bool has_stack_trace;
    const char *verb;
};

/* The patterns come first. Each is also the advice to avoid it. */
enum advice {
    ADVICE_EXPLORATION_LOOP,
    ADVICE_EDIT_RETRY,
    ADVICE_CONSECUTIVE_FAILURES,
    ADVICE_HIGH_COST,
    ADVICE_NO_PATH,
    ADVICE_VAGUE,
    ADVICE_TOO_LONG,
    ADVICE_MANY_TURNS,
    ADVICE_LITTLE_CONTEXT,
    ADVICE_FAILING_TOOLS,
    ADVICE_NO_BEHAVIOUR,
    ADVICE_LOW_CACHE,
    ADVICE_COUNT,
};
#define PATTERN_COUNT ADVICE_NO_PATH

/* All that the session did from this prompt to the next. */
struct prompt_work {
    int64_t turns; /* this prompt and its follow-ups */
    int64_t calls;
    int64_t unpriced_calls;
    int64_t cost_nanos;
    int64_t tokens; /* input and output */
    int64_t input;
    int64_t cache_read;

    int64_t tools;
    int64_t tools_ok;
    int64_t tools_failed;
    int64_t tools_exploring;
    struct str tool_names[PROMPT_TOOL_NAMES_MAX];
    size_t tool_name_count;
    bool patterns[PATTERN_COUNT];

    int64_t exploring_in_a_row;
    int64_t failed_in_a_row;
    struct map edits; /* how many, by file */
};

enum dimension {
    DIMENSION_SPECIFICITY,
    DIMENSION_CONTEXT,
    DIMENSION_CLARITY,
    DIMENSION_COST,
    DIMENSION_TOOLS,
    DIMENSION_COUNT,
};

struct prompt {
    int64_t time_ms;
    struct str agent, session, id, text, title, project_root;
    bool is_listed; /* else it only ends the work of another */
    struct wording wording;
    struct prompt_work work;

    int64_t dimensions[DIMENSION_COUNT];
    int64_t score;
    enum advice suggestions[PROMPT_SUGGESTIONS_MAX];
    size_t suggestion_count;
};

struct prompt_list {
    struct prompt *items; /* the listed ones, newest first */
    size_t count;
    size_t capacity;
    size_t sessions;
    struct arena arena;
};

struct wording wording_of(struct str text);

/* Fills a zeroed list with the prompts, their wording and their work. */
void prompt_list_read(struct prompt_list *list, const struct str replies[PROMPTS_READ_COUNT]);
void prompt_list_score(struct prompt_list *list);
void prompt_list_release(struct prompt_list *list);

#endif
