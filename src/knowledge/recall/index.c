#include "index.h"

#include "../memory/markdown.h"
#include "terms.h"

#include "tma1/base/hash.h"
#include "tma1/base/text.h"

#define TITLE_MAX_CHARS 200
/* Enough for a line, whatever white space it starts with. */
#define OPENING_BYTES 1024

const char *const searched_type_names[SEARCHED_TYPE_COUNT + 1] = {
    [SEARCHED_MEMORY] = "memory", [SEARCHED_NOTE] = "note",       [SEARCHED_TASK] = "task",
    [SEARCHED_TRIAL] = "trial",   [SEARCHED_FINDING] = "finding",
};

static int64_t hash_of_texts(const struct searched *record)
{
    struct hash hash = {0};
    const struct str texts[] = {record->title, record->name, record->description, record->body};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash_add(&hash, texts[i]);
    return (int64_t)(hash.low | 1);
}

static void forget_vector(struct corpus *corpus, struct str id)
{
    CORPUS_RUN(corpus, "knowledge/vectors#forget", TEXT_ARG(id));
    CORPUS_RUN(corpus, "knowledge/vectors#forget_twins", TEXT_ARG(id));
}

void search_index_put(struct corpus *corpus, const struct searched *record)
{
    struct arena *arena = corpus->arena;
    int64_t hash = hash_of_texts(record);
    bool has_same_text =
        CORPUS_NUMBER(corpus, "knowledge/search#text_hash", TEXT_ARG(record->id)) == hash;
    struct str opening = one_line(arena, text_cut(record->body, OPENING_BYTES));
    bool is_item = record->type == SEARCHED_MEMORY || record->type == SEARCHED_NOTE;
    int64_t number = CORPUS_NUMBER(
        corpus, "knowledge/search#put", TEXT_ARG(record->id), INT_ARG(record->type),
        TEXT_ARG(record->project), TEXT_ARG(record->kind), INT_ARG(hash),
        is_item ? TEXT_ARG(STR_EMPTY) : NULL_ARG, TEXT_ARG(record->status), TEXT_ARG(record->name),
        TEXT_ARG(text_head(one_line(arena, record->title), TITLE_MAX_CHARS)),
        TEXT_ARG(str_or(record->description, text_head(opening, DESCRIPTION_MAX_CHARS))));
    if (has_same_text)
        return;
    CORPUS_RUN(corpus, "knowledge/search#put_text", INT_ARG(number),
               TEXT_ARG(terms_spaced(arena, record->title)),
               TEXT_ARG(terms_spaced(arena, record->name)),
               TEXT_ARG(terms_spaced(arena, record->description)),
               TEXT_ARG(terms_spaced(arena, record->body)));
    forget_vector(corpus, record->id);
}

void search_index_remove(struct corpus *corpus, struct str id)
{
    int64_t number = CORPUS_NUMBER(corpus, "knowledge/search#remove", TEXT_ARG(id));
    if (number == 0)
        return;
    CORPUS_RUN(corpus, "knowledge/search#remove_text", INT_ARG(number));
    forget_vector(corpus, id);
}

void search_index_scrub(struct corpus *corpus)
{
    db_script(&corpus->db, "knowledge/search#scrub");
}

bool search_index_get(struct corpus *corpus, struct str id, struct searched *record)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/search#get", TEXT_ARG(id));
    if (!db_next(&corpus->db, row))
        return false;
    *record = (struct searched){.type = (enum searched_type)sqlite3_column_int(row, 0)};
    struct str *const columns[] = {&record->id,         &record->project, &record->status,
                                   &record->title,      &record->kind,    &record->name,
                                   &record->description};
    corpus_columns(corpus, row, 1, columns, COUNT_OF(columns));
    db_finish(row);
    return true;
}
