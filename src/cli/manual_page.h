/* The manual page, tma1(1), from the table of commands. */
#ifndef TMA1_CLI_MANUAL_PAGE_H
#define TMA1_CLI_MANUAL_PAGE_H

#include "tma1/base/buf.h"

/* Appends it in the man macros of roff. */
void manual_page_add(struct buf *out);

#endif
