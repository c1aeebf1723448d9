/* What the listings and reads of tasks, findings, trials and plans have in common. */
#ifndef TMA1_KNOWLEDGE_WORK_LISTING_H
#define TMA1_KNOWLEDGE_WORK_LISTING_H

#include "../errand.h"

#define LISTING_LIMIT_DEFAULT 20
#define LISTING_LIMIT_MAX 200
#define ID_PREFIX_MIN 8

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
/* The same by the arguments `cursor` and `limit`. */
struct page page_asked(struct errand *errand, sqlite3_stmt *rows, enum page_order order);

/* Writes the members of one row's object. */
typedef void (*row_writer)(struct errand *errand, struct listed row);

void page_write_rows(struct errand *errand, const char *name, const struct page *page,
                     row_writer write_row);
/* `total`, `truncated`, and `next` unless it is the last page. */
void page_write_totals(struct writer *out, const struct page *page);
/* Both. */
void page_write(struct errand *errand, const char *name, const struct page *page,
                row_writer write_row);

/* Writes the columns of the first row as members of the answer. */
void answer_columns(struct errand *errand, sqlite3_stmt *row);
/* Fails unless just one `noun` was found for `ref`. The code is ENOENT for none. */
int expect_one(size_t found, const char *noun, struct str ref, struct error *err);
/* The first column of the one row that `statement` gives for the argument `ref`. */
int find_one(struct errand *errand, const char *statement, const char *noun, struct str *found);
/* The plan or lab that the argument `ref` names, perhaps as "<noun>:<name>". `statement` takes the
 * scope and the name, and gives its project. */
int find_labelled(struct errand *errand, const char *statement, const char *noun,
                  struct listed *found);
/* A trimmed argument without `prefix`, if it has that. */
struct str argument_after(const struct errand *errand, const char *name, const char *prefix);

#endif
