/* What the listings and reads of tasks, findings, trials and plans have in common. */
#ifndef TMA1_KNOWLEDGE_WORK_LISTING_H
#define TMA1_KNOWLEDGE_WORK_LISTING_H

#include "../page.h"

#define LISTING_LIMIT_DEFAULT 20
#define LISTING_LIMIT_MAX 200

/* Reads a page by the arguments `cursor` and `limit`. */
struct page page_asked(struct errand *errand, sqlite3_stmt *rows, enum page_order order);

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
