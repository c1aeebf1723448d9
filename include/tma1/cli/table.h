/* An aligned table that fits a width. It gives up only as much as it must, in this order: whole
 * numbers for compact ones, the full length of texts, then optional columns. */
#ifndef TMA1_CLI_TABLE_H
#define TMA1_CLI_TABLE_H

#include "tma1/base/buf.h"

struct table;

enum table_kind {
    TABLE_NUMBER, /* aligned right and never cut */
    TABLE_FIXED,  /* never cut: a date */
    TABLE_NAME,   /* cut in the middle, since names differ most at their ends */
    TABLE_TEXT,   /* cut at the end */
};

struct table_column {
    const char *heading;
    const char *compact_heading; /* NULL when there is none */
    enum table_kind kind;
    int drop_rank;    /* the highest is left out first; 0 is always shown */
    size_t cut_width; /* how short a cut text may get before columns are left out for it */
};

struct table *table_new(void);
void table_free(struct table *table);
/* Add every column before the first cell. The headings are borrowed. */
void table_add_column(struct table *table, struct table_column column);

/* Each fills the next cell, row after row. Text is copied and made safe for a terminal. */
void table_add_text(struct table *table, struct str text);
void table_add_count(struct table *table, int64_t count);
/* Draws a line above the next row. */
void table_add_rule(struct table *table);

/* Appends the table. Only what can be neither cut nor left out passes `width`. Appends the
 * headings of columns left out to `omitted`, as a list in words. */
void table_write(struct table *table, size_t width, struct buf *out, struct buf *omitted);

#endif
