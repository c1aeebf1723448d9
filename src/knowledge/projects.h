/* Projects, and the folders that belong to them. */
#ifndef TMA1_KNOWLEDGE_PROJECTS_H
#define TMA1_KNOWLEDGE_PROJECTS_H

#include "corpus.h"

/* The folder of the global scope, under memory/ and notes/. */
#define GLOBAL_FOLDER "_global"

/* Refuses a text that cannot safely be a file's name. `what` says what it names. */
int file_name_check(struct str name, const char *what, struct error *err);

/* GLOBAL_PROJECT becomes the empty slug, and back. */
struct str project_of_name(struct str name);
struct str project_name(struct str project);

struct whereabouts {
    struct str project; /* each is empty when there is none */
    struct str repository;
    struct str tree;
};

/* By the longest mapped path. A worktree counts as its main repository. A repository takes over a
 * project of its name whose folders have all vanished. */
struct whereabouts project_locate(struct corpus *corpus, struct str folder);
/* Maps a repository under its folder's name, with a number when another has that. */
struct str project_register(struct corpus *corpus, struct str repository);
/* The project's first folder that still exists, or empty. */
struct str project_folder(struct corpus *corpus, struct str project);

bool project_exists(struct corpus *corpus, struct str project);
/* Until then nothing is briefed or harvested there. The global scope counts as a project. */
bool project_is_written(struct corpus *corpus, struct str project);
/* Unless it exists. Fails for a bad slug. */
int project_create(struct corpus *corpus, struct str project, struct error *err);
/* The same, and marks it as written to. */
int project_note_write(struct corpus *corpus, struct str project, struct error *err);
/* The one project with recent sessions, or empty when there are none or several. */
struct str project_only_recent(struct corpus *corpus);
/* Sets an error that goes on to list the known projects. Returns -1. */
int project_refuse(struct corpus *corpus, int code, const char *cause, struct error *err);

#endif
