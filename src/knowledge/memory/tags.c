#include "items.h"

#include <string.h>

static bool holds(struct text_list list, struct str text)
{
    for (size_t i = 0; i < list.count; i++) {
        if (str_equal(list.items[i], text))
            return true;
    }
    return false;
}

void text_list_add(struct arena *arena, struct text_list *list, struct str text)
{
    if (text.len == 0 || list->count > ITEM_LIST_MAX || holds(*list, text))
        return;
    struct str *items = arena_alloc(arena, (list->count + 1) * sizeof(*items));
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    items[list->count] = arena_copy(arena, text);
    *list = (struct text_list){items, list->count + 1};
}

bool item_has_tag(const struct item *item, struct str tag)
{
    return holds(item->tags, tag);
}

void item_add_tag(struct corpus *corpus, struct item *item, struct str tag)
{
    text_list_add(corpus->arena, &item->tags, tag);
}

void item_remove_tag(struct corpus *corpus, struct item *item, struct str tag)
{
    if (!item_has_tag(item, tag))
        return;
    struct text_list old = item->tags;
    item->tags = (struct text_list){0};
    for (size_t i = 0; i < old.count; i++) {
        if (!str_equal(old.items[i], tag))
            item_add_tag(corpus, item, old.items[i]);
    }
}

void item_set_tag(struct corpus *corpus, struct item *item, const char *prefix, struct str value)
{
    struct text_list old = item->tags;
    for (size_t i = 0; i < old.count; i++) {
        if (str_starts(old.items[i], prefix))
            item_remove_tag(corpus, item, old.items[i]);
    }
    if (value.len > 0)
        item_add_tag(corpus, item, arena_printf(corpus->arena, "%s%.*s", prefix, STR_ARG(value)));
}

struct str item_tag_value(const struct item *item, const char *prefix)
{
    for (size_t i = 0; i < item->tags.count; i++) {
        if (str_starts(item->tags.items[i], prefix))
            return str_skip(item->tags.items[i], strlen(prefix));
    }
    return STR_EMPTY;
}
