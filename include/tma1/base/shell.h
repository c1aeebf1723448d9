/* Text for a POSIX shell. */
#ifndef TMA1_BASE_SHELL_H
#define TMA1_BASE_SHELL_H

#include "tma1/base/arena.h"

/* `text` as one word of a command: itself when it needs no quotes, else a copy in `arena`. */
const char *shell_quote(struct arena *arena, const char *text);

#endif
