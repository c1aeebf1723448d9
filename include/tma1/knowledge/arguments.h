/* The arguments of an operation, checked against its list of parameters. Any thread. */
#ifndef TMA1_KNOWLEDGE_ARGUMENTS_H
#define TMA1_KNOWLEDGE_ARGUMENTS_H

#include "tma1/base/json_writer.h"

#define PARAMETERS_MAX 14
#define KNOWLEDGE_REQUEST_MAX ((size_t)1024 * 1024)

/* Models write values loosely, so each type also takes the strings that mean one. */
enum argument_type {
    ARGUMENT_TEXT,
    ARGUMENT_NUMBER, /* whole */
    ARGUMENT_SWITCH,
    ARGUMENT_LIST, /* of texts: an array, or one text with commas */
    ARGUMENT_OBJECT,
    ARGUMENT_OBJECTS, /* an array of them; one alone counts as an array */
};

struct parameter {
    const char *name;
    enum argument_type type;
    const char *hint; /* for a tool's schema, where each word is paid for; may be NULL */
    bool is_required; /* a blank text does not do */
};

struct text_list {
    const struct str *items;
    size_t count;
};

/* Every operation also takes the texts "project", "session" and "cwd". */
#define COMMON_PARAMETERS 3

struct arguments {
    const struct parameter *parameters; /* up to the first without a name */
    struct span values[PARAMETERS_MAX + COMMON_PARAMETERS];
    struct arena *arena; /* holds what the readers below return */
};

/* `given` is an object, null or absent, and is borrowed. "content" and "text" stand for "body".
 * An unknown name is refused with the nearest valid one. The code is EINVAL. */
int arguments_read(struct arguments *arguments, const struct parameter parameters[],
                   struct span given, struct arena *arena, struct error *err);

/* A name that is not a parameter is a bug. */
bool argument_is_given(const struct arguments *arguments, const char *name);
/* Exactly as given, followed by a NUL; empty when it is not. */
struct str argument_text(const struct arguments *arguments, const char *name);
struct str argument_trimmed(const struct arguments *arguments, const char *name);
int64_t argument_number(const struct arguments *arguments, const char *name, int64_t fallback);
/* `fallback` when it is absent or 0, and else brought between 1 and `most`. */
int64_t argument_limit(const struct arguments *arguments, const char *name, int64_t fallback,
                       int64_t most);
bool argument_switch(const struct arguments *arguments, const char *name);
/* Trimmed, without blank ones. */
struct text_list argument_list(const struct arguments *arguments, const char *name);
/* An ARGUMENT_OBJECT, or the array of an ARGUMENT_OBJECTS; absent when not given. */
struct span argument_json(const struct arguments *arguments, const char *name);

/* Those of the tool `list`, as the listing that it names takes them: its filter's members beside
 * `limit`, `cursor` and `project`. The result lives in the arena. */
struct span arguments_of_listing(const struct arguments *arguments);

/* The place of `word` among `choices`, which end with NULL. Fails, naming `what` and the choices,
 * when it is not there. */
int choice_find(struct str word, const char *const choices[], const char *what, struct error *err);

#endif
