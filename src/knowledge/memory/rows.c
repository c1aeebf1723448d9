#include "sources.h"

#include "../recall/index.h"
#include "cited.h"
#include "markdown.h"

#include "tma1/base/text.h"

static struct db_arg text_or_null(struct str text)
{
    return text.len > 0 ? TEXT_ARG(text) : NULL_ARG;
}

/* What indexes show of it. */
static struct str item_summary(struct corpus *corpus, const struct item *item)
{
    struct str line = one_line(corpus->arena, item->description);
    return str_or(text_head(line, DESCRIPTION_MAX_CHARS), body_opening(corpus->arena, item->body));
}

static void put_row(struct corpus *corpus, const struct item *item, const struct searched *shown)
{
    struct writer tags = {0};
    write_texts(&tags, NULL, item->tags.items, item->tags.count);
    struct str stage = str_is(item->kind, "stage") ? item->body : STR_EMPTY;
    CORPUS_RUN(corpus, "knowledge/items#put", TEXT_ARG(item->id), TEXT_ARG(item->project),
               TEXT_ARG(item->kind), TEXT_ARG(item->name), TEXT_ARG(shown->title),
               TEXT_ARG(shown->description), INT_ARG(item->favorite), TEXT_ARG(item->created),
               TEXT_ARG(item->updated), TEXT_ARG(item->valid_from), text_or_null(item->invalid_at),
               text_or_null(item->superseded_by), TEXT_ARG(stage_status(stage)),
               TEXT_ARG(stage_gate(stage)), TEXT_ARG(item->source_session), TEXT_ARG(item->model),
               TEXT_ARG(buf_str(&tags.text)), TEXT_ARG(item->commit), TEXT_ARG(item->verified),
               TEXT_ARG(item->content_hash), TEXT_ARG(source_of(corpus, item)),
               TEXT_ARG(item->body));
    buf_release(&tags.text);
}

void item_rows_put(struct corpus *corpus, const struct item *item)
{
    struct str title = text_head(one_line(corpus->arena, item->title), DESCRIPTION_MAX_CHARS);
    const struct searched record = {
        .id = item->id,
        .type = item_is_note(item) ? SEARCHED_NOTE : SEARCHED_MEMORY,
        .project = item->project,
        .title = str_or(title, item_is_note(item) ? item->name : STR_EMPTY),
        .body = item->body,
        .kind = item->kind,
        .name = item->name,
        .description = item_summary(corpus, item),
    };
    put_row(corpus, item, &record);
    cited_index(corpus, item);
    CORPUS_RUN(corpus, "knowledge/items#unlink", TEXT_ARG(item->id));
    if (item->invalid_at.len > 0) {
        search_index_remove(corpus, item->id);
    } else {
        search_index_put(corpus, &record);
        struct str rest = item->body, name;
        for (int i = 0; i < ITEM_LIST_MAX && body_next_link(&rest, &name); i++)
            CORPUS_RUN(corpus, "knowledge/items#link", TEXT_ARG(item->id), TEXT_ARG(name));
    }
    corpus->has_changed = true;
}

void item_rows_remove(struct corpus *corpus, struct str id)
{
    CORPUS_RUN(corpus, "knowledge/items#remove", TEXT_ARG(id));
    CORPUS_RUN(corpus, "knowledge/items#unlink", TEXT_ARG(id));
    cited_index(corpus, &(struct item){.id = id});
    search_index_remove(corpus, id);
    corpus->has_changed = true;
}
