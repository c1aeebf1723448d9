/* Listings a page at a time. A page that is not the last has a `next`, which the following request
 * gives as its `cursor`. */
#ifndef TMA1_KNOWLEDGE_PAGE_H
#define TMA1_KNOWLEDGE_PAGE_H

#include "errand.h"

#define PAGE_ROWS_DEFAULT 50
#define PAGE_ROWS_MAX 500

struct listed {
    struct str ref;
    struct str project;
};

struct page {
    struct listed *rows; /* in the arena */
    size_t count;
    int64_t total;
    struct str next; /* the cursor; empty on the last page */
};

enum page_order {
    KEYS_RISE,
    KEYS_FALL,
};

/* `rows` gives every match as a key, a ref and a project, in the order of the keys. */
struct page page_read(struct corpus *corpus, sqlite3_stmt *rows, enum page_order order,
                      struct str cursor, int64_t limit);

/* Writes the members of one row's object. */
typedef void (*row_writer)(struct errand *errand, struct listed row);

void page_write_rows(struct errand *errand, const char *name, const struct page *page,
                     row_writer write_row);
/* `total`, and what page_write_next writes. */
void page_write_totals(struct writer *out, const struct page *page);
/* Both. */
void page_write(struct errand *errand, const char *name, const struct page *page,
                row_writer write_row);

/* For a statement that itself starts after the cursor, and has the key as its first column: writes
 * up to `limit` of its rows as the array `name`, and what page_write_next writes. */
void page_write_columns(struct errand *errand, const char *name, sqlite3_stmt *row, int64_t limit);

/* `truncated`, and `next` unless it is empty, as it is on the last page. */
void page_write_next(struct writer *out, struct str next);
/* The argument `limit`, by the two numbers above. */
int64_t page_limit(const struct arguments *arguments);

#endif
