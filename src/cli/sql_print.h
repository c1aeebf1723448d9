/* The reply to a reading statement, for people and for programs. */
#ifndef TMA1_CLI_SQL_PRINT_H
#define TMA1_CLI_SQL_PRINT_H

#include "tma1/base/buf.h"

/* In both, a timestamp is RFC 3339 in UTC, with every digit of its column's unit. */
void sql_print_table(struct buf *out, struct str reply, size_t width);
void sql_print_csv(struct buf *out, struct str reply);
/* An array of objects, whose values are as the store gave them. */
void sql_print_json(struct buf *out, struct str reply);

#endif
