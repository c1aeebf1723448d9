/* CSV as RFC 4180 has it, safe to open in a spreadsheet and to print. */
#ifndef TMA1_CLI_CSV_H
#define TMA1_CLI_CSV_H

#include "tma1/base/buf.h"

/* Set `out` and zero the rest. */
struct csv {
    struct buf *out;
    size_t fields_in_row;
};

/* Text that a spreadsheet would run as a formula gets a leading apostrophe. Controls other than
 * tabs and line breaks, and bad bytes, become U+FFFD. */
void csv_add_text(struct csv *csv, struct str text);
/* For a number as JSON writes it, or nothing. */
void csv_add_number(struct csv *csv, struct str number);
void csv_end_row(struct csv *csv);

#endif
