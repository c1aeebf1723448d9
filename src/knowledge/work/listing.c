#include "listing.h"

#include "tma1/base/text.h"

#include <errno.h>
#include <string.h>

#define REF_BYTES_QUOTED 100

struct page page_asked(struct errand *errand, sqlite3_stmt *rows, enum page_order order)
{
    const struct arguments *arguments = &errand->arguments;
    return page_read(errand->corpus, rows, order, argument_trimmed(arguments, "cursor"),
                     argument_limit(arguments, "limit", LISTING_LIMIT_DEFAULT, LISTING_LIMIT_MAX));
}

void answer_columns(struct errand *errand, sqlite3_stmt *row)
{
    if (!db_next(&errand->corpus->db, row))
        return;
    db_write_columns(&errand->out, row);
    db_finish(row);
}

int expect_one(size_t found, const char *noun, struct str ref, struct error *err)
{
    struct str quoted = text_cut(ref, REF_BYTES_QUOTED);
    if (found == 0)
        return error_set_code(err, ENOENT, "there is no %s '%.*s'; list the %ss to find it", noun,
                              STR_ARG(quoted), noun);
    if (found > 1)
        return error_set_code(err, EINVAL, "more than one %s starts with '%.*s'; give the whole id",
                              noun, STR_ARG(quoted));
    return 0;
}

int find_one(struct errand *errand, const char *statement, const char *noun, struct str *found)
{
    struct corpus *corpus = errand->corpus;
    struct str ref = argument_trimmed(&errand->arguments, "ref");
    sqlite3_stmt *row = CORPUS_BIND(corpus, statement, TEXT_ARG(ref));
    size_t count = 0;
    for (; db_next(&corpus->db, row); count++) {
        if (count == 0)
            *found = corpus_column(corpus, row, 0);
    }
    bool is_exact = count > 0 && str_equal(*found, ref);
    return is_exact ? 0 : expect_one(count, noun, ref, &errand->err);
}

int find_labelled(struct errand *errand, const char *statement, const char *noun,
                  struct listed *found)
{
    struct corpus *corpus = errand->corpus;
    struct db_arg scope;
    *found = (struct listed){
        argument_after(errand, "ref", arena_printf(corpus->arena, "%s:", noun).ptr)};
    if (errand_scope_to_list(errand, &scope) < 0)
        return -1;
    bool exists =
        found->ref.len > 0 &&
        db_load_bytes(&corpus->db, CORPUS_BIND(corpus, statement, scope, TEXT_ARG(found->ref)),
                      corpus->arena, &found->project);
    return expect_one(exists, noun, found->ref, &errand->err);
}

struct str argument_after(const struct errand *errand, const char *name, const char *prefix)
{
    struct str text = argument_trimmed(&errand->arguments, name);
    return str_starts(text, prefix) ? str_trim(str_skip(text, strlen(prefix))) : text;
}
