#include "unit.h"

#include "../../src/knowledge/transfer/tables.h"

static void every_table_of_the_knowledge_database_has_one(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct corpus corpus;
    struct error err;
    corpus_init(&corpus, "/nonexistent", "/nonexistent");
    assert_int_equal(corpus_begin(&corpus, false, 0, &arena, &err), 0);
    sqlite3_stmt *tables = db_bind(&corpus.db, "knowledge/transfer#tables", NULL, 0);
    size_t count = 0;
    for (; db_next(&corpus.db, tables); count++) {
        if (!table_has_merge_rule(db_bytes(tables, 0)))
            fail_msg("give '%s' a line in src/knowledge/transfer/tables.c",
                     sqlite3_column_text(tables, 0));
    }
    assert_true(count > 0);
    assert_int_equal(corpus_commit(&corpus, &err), 0);
    corpus_release(&corpus);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_table_of_the_knowledge_database_has_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
