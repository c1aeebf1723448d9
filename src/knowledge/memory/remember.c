#include "operations.h"

#include "../projects.h"
#include "../recall/operations.h"
#include "cited.h"
#include "markdown.h"
#include "reconcile.h"

#include "tma1/base/text.h"
#include "tma1/base/words.h"

#include <errno.h>

#define BY_AGENT_TAG "created-by:agent"

void errand_sign_item(struct errand *errand, struct item *item)
{
    item->updated = errand->corpus->now;
    item->source_session = str_or(errand->visit.session, item->source_session);
    item->model = str_or(errand->visit.model, item->model);
}

struct str errand_take_description(struct errand *errand, struct str given)
{
    struct str line = one_line(errand->corpus->arena, given);
    struct str kept = text_head(line, DESCRIPTION_MAX_CHARS);
    if (kept.len < line.len)
        write_text(&errand->out, "description_cut_to", kept);
    return kept;
}

void errand_write_saved(struct errand *errand, const struct item *item)
{
    struct writer *out = &errand->out;
    write_text(out, "id", item->id);
    write_text(out, "name", item->name);
    write_text(out, "project", project_name(item->project));
    write_text(out, "kind", item->kind);
    write_text(out, "state", str_of(item_state(item)));
    write_bool(out, "favorite", item->favorite);
    write_text(out, "content_hash", item->content_hash);
    if (str_is(item->kind, "stage") &&
        (stage_status(item->body).len == 0 || stage_gate(item->body).len == 0))
        write_text(
            out, "hint",
            STR("start a stage's body with the lines 'Status: open|in_progress|blocked|done' "
                "and 'Gate: human|ai'"));
}

/* In lower case, with one hyphen for each run of other signs. A dot inside a word stays. */
static struct str kebab_of(struct arena *arena, struct str name)
{
    struct buf words = BUF_INIT, lower = BUF_INIT;
    uint32_t gap = 0;
    while (name.len > 0) {
        uint32_t c = text_next(&name);
        if (c < 0x80 && letter_kind(c) == LETTER_NONE) {
            gap = c == '.' && !gap ? '.' : '-';
            continue;
        }
        if (gap && words.len > 0)
            text_add_char(&words, gap);
        text_add_char(&words, c);
        gap = 0;
    }
    words_add_lower(&lower, buf_str(&words));
    buf_release(&words);
    return arena_take(arena, &lower);
}

static bool is_new(const struct item *item)
{
    return item->content_hash.len == 0;
}

/* A name written by hand may be in any style, so it is tried as given first. */
static int open_named(struct errand *errand, struct str project, struct str kind, struct item *item)
{
    struct corpus *corpus = errand->corpus;
    struct str name = argument_trimmed(&errand->arguments, "name");
    if (item_open(corpus, project, name, kind, item, &errand->err) < 0)
        return -1;
    struct str kebab = kebab_of(corpus->arena, name);
    if (!is_new(item) || str_equal(kebab, name))
        return 0;
    if (kebab.len == 0)
        return error_set_code(&errand->err, EINVAL, "the name needs a letter or a digit");
    return item_open(corpus, project, kebab, kind, item, &errand->err);
}

static int open_target(struct errand *errand, struct item *item)
{
    struct str project;
    int kind =
        choice_find(argument_trimmed(&errand->arguments, "kind"), item_kinds, "kind", &errand->err);
    if (kind < 0 || errand_scope_to_write(errand, &project) < 0 ||
        open_named(errand, project, str_of(item_kinds[kind]), item) < 0)
        return -1;
    item->kind = str_of(item_kinds[kind]);
    if (item->invalid_at.len > 0)
        return error_set_code(&errand->err, EBUSY,
                              "'%.*s' is %s and keeps its name; choose another",
                              STR_ARG(item->name), item_state(item));
    return 0;
}

static void take_tags(struct errand *errand, struct item *item)
{
    struct corpus *corpus = errand->corpus;
    const struct arguments *arguments = &errand->arguments;
    struct text_list tags = argument_list(arguments, "tags");
    struct str plan = str_or(argument_trimmed(arguments, "plan"), item_tag_value(item, PLAN_TAG));
    bool is_by_agent = is_new(item) ? item_is_note(item) && !errand->asker.is_owner
                                    : item_has_tag(item, STR(BY_AGENT_TAG));
    if (argument_is_given(arguments, "tags"))
        item->tags = (struct text_list){0};
    for (size_t i = 0; i < tags.count; i++)
        item_add_tag(corpus, item, tags.items[i]);
    if (argument_is_given(arguments, "plan") || item_tag_value(item, PLAN_TAG).len == 0)
        item_set_tag(corpus, item, PLAN_TAG, plan);
    if (is_by_agent)
        item_add_tag(corpus, item, STR(BY_AGENT_TAG));
}

/* What is not given stays as it was. */
static int take_content(struct errand *errand, struct item *item)
{
    struct corpus *corpus = errand->corpus;
    const struct arguments *arguments = &errand->arguments;
    item->description =
        str_or(errand_take_description(errand, argument_text(arguments, "description")),
               item->description);
    item->body = str_or(body_tidy(corpus->arena, argument_text(arguments, "body")), item->body);
    if (item_is_note(item) && item->body.len == 0)
        return error_set_code(&errand->err, EINVAL, "'body' is required for a note");
    if (!item_is_note(item) && is_new(item) && item->description.len == 0)
        return error_set_code(
            &errand->err, EINVAL,
            "'description' is required: it is the one line that later sessions see");
    if (item_is_note(item) && item->title.len == 0)
        item->title = str_starts(item->body, "# ") ? body_opening(corpus->arena, item->body)
                                                   : argument_trimmed(arguments, "name");
    take_tags(errand, item);
    errand_sign_item(errand, item);
    if (argument_is_given(arguments, "files"))
        cited_stamp(corpus, &errand->visit, item, argument_list(arguments, "files"));
    else if (argument_is_given(arguments, "body") || is_new(item))
        cited_restamp(corpus, &errand->visit, item);
    return 0;
}

static void write_files(struct writer *out, const struct item *item, const char *name, bool found)
{
    size_t count = 0;
    for (size_t i = 0; i < item->files.count; i++) {
        if ((item->hashes.items[i].len > 0) != found)
            continue;
        if (count++ == 0)
            write_open(out, name, '[');
        write_text(out, NULL, item->files.items[i]);
    }
    if (count > 0)
        write_close(out, ']');
}

int memory_remember(struct errand *errand)
{
    if (reconcile_defers(errand, memory_remember))
        return 0;
    struct corpus *corpus = errand->corpus;
    struct error *err = &errand->err;
    struct str old_ref = argument_trimmed(&errand->arguments, "supersedes");
    struct item item, old;
    if (open_target(errand, &item) < 0)
        return -1;
    if (old_ref.len > 0 && (item_find(corpus, item.project, old_ref, &old, err) < 0 ||
                            item_check_supersede(&old, &item, err) < 0))
        return -1;
    bool is_created = is_new(&item);
    if (take_content(errand, &item) < 0 ||
        item_save(corpus, &errand->visit, &item, "written", err) < 0)
        return -1;
    errand->keeps_changes = true;
    if (old_ref.len > 0 && item_supersede(corpus, &errand->visit, &old, &item, err) < 0)
        return error_wrap(err, "'%.*s' was saved, but '%.*s' is still active", STR_ARG(item.name),
                          STR_ARG(old.name));

    errand_write_saved(errand, &item);
    write_bool(&errand->out, "created", is_created);
    write_text_if_any(&errand->out, "supersedes", old_ref.len > 0 ? old.name : STR_EMPTY);
    write_files(&errand->out, &item, "files", true);
    write_files(&errand->out, &item, "files_not_found", false);
    recall_report_similar(errand, item.id);
    return 0;
}
