#include "operations.h"

#include "../projects.h"
#include "cited.h"
#include "markdown.h"
#include "reconcile.h"

#include <errno.h>

static const struct parameter settable[] = {
    {"description"},          {"title"}, {"kind"}, {"favorite", ARGUMENT_SWITCH},
    {"files", ARGUMENT_LIST}, {NULL},
};

static void append(struct errand *errand, struct item *item, struct str text)
{
    struct corpus *corpus = errand->corpus;
    struct str heading = STR_EMPTY;
    if (item_is_note(item) && !errand->asker.is_owner)
        heading = arena_printf(corpus->arena, "_Added %s_\n\n", corpus->now.ptr);
    item->body = arena_printf(corpus->arena, "%.*s\n\n%.*s%.*s", STR_ARG(item->body),
                              STR_ARG(heading), STR_ARG(text));
    item->body = body_tidy(corpus->arena, item->body);
}

static int change_body(struct errand *errand, struct item *item)
{
    struct arena *arena = errand->corpus->arena;
    struct buf diff = BUF_INIT;
    int rc = edits_apply(arena, argument_json(&errand->arguments, "edits"), &item->body, &diff,
                         &errand->err);
    write_text_if_any(&errand->out, "diff", buf_str(&diff));
    buf_release(&diff);
    struct str more = body_tidy(arena, argument_text(&errand->arguments, "append"));
    if (more.len > 0)
        append(errand, item, more);
    return rc;
}

static int change_fields(struct errand *errand, struct item *item, const struct arguments *set)
{
    if (argument_is_given(set, "description"))
        item->description = errand_take_description(errand, argument_text(set, "description"));
    if (argument_is_given(set, "title"))
        item->title = one_line(errand->corpus->arena, argument_text(set, "title"));
    if (argument_is_given(set, "favorite"))
        item->favorite = argument_switch(set, "favorite");
    if (!argument_is_given(set, "kind"))
        return 0;
    int kind = choice_find(argument_trimmed(set, "kind"), item_kinds, "kind", &errand->err);
    if (kind < 0)
        return -1;
    if (str_is(str_of(item_kinds[kind]), NOTE_KIND) != item_is_note(item))
        return error_set_code(&errand->err, EINVAL,
                              "a memory cannot become a note, nor a note a memory; use remember");
    item->kind = str_of(item_kinds[kind]);
    return 0;
}

static void change_tags(struct errand *errand, struct item *item)
{
    struct text_list removed = argument_list(&errand->arguments, "tags_remove");
    struct text_list added = argument_list(&errand->arguments, "tags_add");
    for (size_t i = 0; i < removed.count; i++)
        item_remove_tag(errand->corpus, item, removed.items[i]);
    for (size_t i = 0; i < added.count; i++)
        item_add_tag(errand->corpus, item, added.items[i]);
}

static bool has_same_content(const struct item *a, const struct item *b)
{
    return str_equal(a->body, b->body) && str_equal(a->description, b->description) &&
           str_equal(a->title, b->title) && str_equal(a->kind, b->kind);
}

static int change(struct errand *errand, struct item *item, const struct arguments *set)
{
    struct corpus *corpus = errand->corpus;
    const struct item before = *item;
    if (change_body(errand, item) < 0 || change_fields(errand, item, set) < 0)
        return -1;
    change_tags(errand, item);
    bool is_edited = !has_same_content(&before, item);
    if (is_edited && item->invalid_at.len > 0)
        return error_set_code(&errand->err, EBUSY,
                              "'%.*s' is %s, and stays as it was; remember a new one",
                              STR_ARG(item->name), item_state(item));
    if (is_edited)
        errand_sign_item(errand, item);
    bool is_verified = argument_switch(&errand->arguments, "verified");
    if (argument_is_given(set, "files"))
        cited_stamp(corpus, &errand->visit, item, argument_list(set, "files"));
    else if (is_verified)
        cited_restamp(corpus, &errand->visit, item);

    struct str project = project_of_name(argument_trimmed(set, "project"));
    if (argument_trimmed(set, "project").len > 0 && !str_equal(project, item->project))
        return item_move(corpus, &errand->visit, item, project, &errand->err);
    return item_save(corpus, &errand->visit, item,
                     is_verified && !is_edited ? "verified" : "edited", &errand->err);
}

static bool asks_for_change(const struct arguments *arguments)
{
    struct span name, value;
    struct span_cursor set = span_members(argument_json(arguments, "set"));
    struct span_cursor edits = span_elements(argument_json(arguments, "edits"));
    return span_next_member(&set, &name, &value) || span_next_element(&edits, &value) ||
           argument_trimmed(arguments, "append").len > 0 ||
           argument_list(arguments, "tags_add").count > 0 ||
           argument_list(arguments, "tags_remove").count > 0 ||
           argument_switch(arguments, "verified");
}

int memory_revise(struct errand *errand)
{
    if (reconcile_defers(errand, memory_revise))
        return 0;
    struct corpus *corpus = errand->corpus;
    const struct arguments *arguments = &errand->arguments;
    struct error *err = &errand->err;
    struct arguments set;
    struct item item;
    bool deletes = argument_switch(arguments, "delete");
    if (arguments_read(&set, settable, argument_json(arguments, "set"), corpus->arena, err) < 0)
        return error_wrap(err, "in 'set'");
    if (deletes == asks_for_change(arguments))
        return error_set_code(err, EINVAL,
                              "give either delete, or some of edits, append, set, tags_add, "
                              "tags_remove and verified");
    if (errand_find_item(errand, &item) < 0)
        return -1;
    struct str expected = argument_trimmed(arguments, "expect_hash");
    if (expected.len > 0 && !str_is_nocase(expected, item.content_hash.ptr))
        return error_set_code(err, EBUSY, "'%.*s' has changed since that hash; read it again",
                              STR_ARG(item.name));
    if (deletes) {
        write_text(&errand->out, "id", item.id);
        write_text(&errand->out, "name", item.name);
        write_bool(&errand->out, "deleted", true);
        return item_delete(corpus, &errand->visit, &item, err);
    }
    if (change(errand, &item, &set) < 0)
        return -1;
    errand_write_saved(errand, &item);
    cited_write_warning(&errand->out, corpus, item.id);
    return 0;
}
