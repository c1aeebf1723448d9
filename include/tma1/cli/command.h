/* Subcommands. Each is described once, and its help and flag parsing come from that. */
#ifndef TMA1_CLI_COMMAND_H
#define TMA1_CLI_COMMAND_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

#define COMMAND_MAX_FLAGS 16
#define COMMAND_MAX_OPERANDS 64

#define SINCE_HELP "the first local day: YYYY-MM-DD, today, yesterday, or 7d for 7 days ago"

/* Help is in lower case, and ends with "(default: ...)" where there is one. */
struct flag {
    const char *name;  /* without the dashes */
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
    char letter; /* its short form, or 0 */
};

enum operands {
    OPERANDS_ONE,     /* at most one word, or none when the command names no operand */
    OPERANDS_MANY,    /* up to COMMAND_MAX_OPERANDS words, among the flags */
    OPERANDS_PROGRAM, /* the first word that is no flag of ours, and all that follows */
};

struct invocation {
    const struct command *command;
    const char *values[COMMAND_MAX_FLAGS];          /* read through flag_value */
    const char *operands[COMMAND_MAX_OPERANDS + 1]; /* up to the first NULL */
    char *const *program;                           /* for OPERANDS_PROGRAM; ends with NULL */
    bool wants_help;
};

struct command {
    const char *name;
    const char *operand; /* what help calls what it takes; NULL when it takes none */
    const char
        *actions; /* for completions: the words that ACTION stands for, with spaces between */
    enum operands operands;
    const char *summary;
    const char *details;                      /* may be NULL */
    struct flag flags[COMMAND_MAX_FLAGS + 1]; /* up to the first without a name */
    /* On -1 the program prints "<name>: <message>" and exits with 1. Any other result is the
     * exit status. */
    int (*run)(const struct invocation *invocation, struct error *err);
};

/* The flag's value, "" for a switch that was given, or NULL when it was not given. */
const char *flag_value(const struct invocation *invocation, const char *name);
/* `words` follow the command's name, and end with NULL. */
int command_parse(const struct command *command, char *const words[], struct invocation *invocation,
                  struct error *err);
/* For a word that the command has no use for. Returns -1. */
int command_refuse_word(const struct command *command, const char *word, struct error *err);
void command_add_help(struct buf *out, const struct command *command);
/* Writes to stdout. */
int command_print(struct str text, struct error *err);
int command_print_help(const struct command *command, struct error *err);

/* Every command, up to a NULL. */
extern const struct command *const commands[];
/* The heading of the group of commands that starts with this one, or else NULL. */
const char *command_heading(const struct command *command);
/* Also takes -h, --help, -v and --version, and store, which is not listed. NULL when there is no
 * such command. */
const struct command *command_named(const char *name);

extern const struct command blame_command;
extern const struct command blocks_command;
extern const struct command brief_command;
extern const struct command budget_command;
extern const struct command build_command;
extern const struct command commits_command;
extern const struct command completions_command;
extern const struct command console_command;
extern const struct command demo_command;
extern const struct command docket_command;
extern const struct command doctor_command;
extern const struct command forget_command;
extern const struct command garden_command;
extern const struct command handoff_command;
extern const struct command help_command;
extern const struct command export_command;
extern const struct command import_command;
extern const struct command install_command;
extern const struct command knowledge_command;
extern const struct command mcp_serve_command;
extern const struct command memory_command;
extern const struct command migrate_command;
extern const struct command open_command;
extern const struct command plan_command;
extern const struct command prices_command;
extern const struct command recall_command;
extern const struct command remember_command;
extern const struct command replay_command;
extern const struct command search_command;
extern const struct command serve_command;
extern const struct command service_command;
extern const struct command sessions_command;
extern const struct command show_command;
extern const struct command sql_command;
extern const struct command status_command;
extern const struct command statusline_command;
extern const struct command store_command;
extern const struct command sync_command;
extern const struct command task_command;
extern const struct command trial_command;
extern const struct command uninstall_command;
extern const struct command usage_command;
extern const struct command version_command;
extern const struct command waste_command;

#endif
