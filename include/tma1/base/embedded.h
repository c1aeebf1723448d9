/* Files compiled into the program by tma1_embed() in cmake/embed.cmake. */
#ifndef TMA1_BASE_EMBEDDED_H
#define TMA1_BASE_EMBEDDED_H

#include "tma1/base/str.h"

/* An array of these ends with a NULL name. Each content is followed by a NUL. */
struct embedded_file {
    const char *name;
    struct str content;
};

/* NULL when there is no file of that name. */
const struct embedded_file *embedded_find(const struct embedded_file files[], struct str name);

#endif
