/* The commands of the knowledge layer. Each is a table of verbs, and each verb an operation. */
#ifndef TMA1_CLI_KNOWLEDGE_VERBS_H
#define TMA1_CLI_KNOWLEDGE_VERBS_H

#include "tma1/base/json.h"
#include "tma1/cli/command.h"

#define VERB_COLUMNS_MAX 7

/* The flags that all of them take. Any other is passed on as the argument of its name. */
#define SCOPE_FLAGS(all_help) \
    {"project", "NAME", "a project, or global (default: this folder's)"}, {"all", NULL, all_help}, \
    { \
        "json", NULL, "print JSON" \
    }
#define KNOWLEDGE_FLAGS SCOPE_FLAGS("every project")
#define PAGING_FLAGS \
    {"limit", "N", "how many to list"}, \
    { \
        "cursor", "NEXT", "go on where a list ended" \
    }

enum operand_kind {
    OPERAND_REQUIRED,
    OPERAND_OPTIONAL,
    OPERAND_PATH, /* required, and made absolute */
};

struct verb {
    const char *name; /* "" for a command that has no verbs */
    const char *operation;
    const char *operand; /* the argument that the other words make; NULL when it takes none */
    const char *fixed;   /* a JSON object of more arguments; may be NULL */
    enum operand_kind operand_kind;
    bool reads_body;    /* from stdin, unless that is a terminal or --body is given */
    bool all_is_global; /* --all stands for --project global */

    /* A listing is a table of these members of each row of `rows`. The last takes the spare width.
     * Without `rows`, the reply is printed member by member, or just its member `text`. */
    const char *rows;
    const char *columns[VERB_COLUMNS_MAX + 1];
    const char *row_noun; /* what people call the rows; NULL when that is `rows` */
    const char *text;
    /* The sentence that confirms a change, with a {member} of the reply in braces. Only members
     * that are news follow it, such as a warning. */
    const char *says;
    const char *fails_if; /* a member that, above 0 or not empty, makes the exit status 1 */
};

/* `verbs` ends with a NULL name, and the first is the default. */
int verbs_run(const struct invocation *invocation, const struct verb verbs[], struct error *err);
/* Appends a reply for people. */
void verb_describe(struct buf *out, const struct verb *verb, struct span reply);

#endif
