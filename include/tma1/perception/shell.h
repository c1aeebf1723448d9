/* Splits a shell command line into its simple commands, well enough to tell what they run.
 * Nothing is expanded. Redirections, comments and here-documents are left out. */
#ifndef TMA1_PERCEPTION_SHELL_H
#define TMA1_PERCEPTION_SHELL_H

#include "tma1/base/arena.h"

#define SHELL_WORDS_MAX 48
#define SUBSHELLS_MAX 4

enum shell_joint {
    JOINT_END,
    JOINT_AND,
    JOINT_PIPE,
    JOINT_OTHER, /* what follows runs, and decides the exit code, even after a failure */
    JOINT_BACKGROUND,
};

struct simple_command {
    /* As written, with their quotes, and without leading variables or wrappers such as `env`. */
    struct str words[SHELL_WORDS_MAX];
    size_t count; /* at least 1 */
    bool is_piped_into;
    enum shell_joint joint; /* to the next command */
    struct str directory;   /* after every `cd` so far */
};

/* Starts zeroed but for the first three. */
struct shell_line {
    struct str rest;
    struct str directory;
    struct arena *arena; /* for directories */
    struct str heredoc_end;
    enum shell_joint last_joint;
    struct str outer_directories[SUBSHELLS_MAX]; /* where each open "(" began */
    size_t depth;
};

/* Takes the next command other than `cd`. Its words point into the line. */
bool shell_next(struct shell_line *line, struct simple_command *command);
/* A word without the quotes around it. */
struct str shell_unquoted(struct str word);
/* `path` as seen from `directory`, without "." and "..". "~" and $HOME are this user's. */
struct str shell_resolve(struct arena *arena, struct str directory, struct str path);
/* Calls `found` with each file that the line prints, as `cat` and `sed -n` do. */
void shell_find_reads(struct arena *arena, struct str text, struct str directory,
                      void (*found)(struct str path, void *arg), void *arg);

#endif
