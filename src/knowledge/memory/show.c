/* One item in full, and the listings. */
#include "operations.h"

#include "../events.h"
#include "../page.h"
#include "../projects.h"
#include "cited.h"
#include "reconcile.h"
#include "sources.h"

#include <errno.h>

int errand_find_item(struct errand *errand, struct item *item)
{
    struct corpus *corpus = errand->corpus;
    struct str ref = argument_trimmed(&errand->arguments, "ref"), project;
    if (errand_scope_to_read(errand, &project) < 0)
        return -1;
    if (errand_wants_all_projects(errand))
        project =
            str_or(CORPUS_TEXT(corpus, "knowledge/items#only_project", TEXT_ARG(ref)), project);
    return item_find(corpus, project, ref, item, &errand->err);
}

static void write_rows(struct errand *errand, const char *name, const char *statement,
                       struct str id)
{
    struct corpus *corpus = errand->corpus;
    db_write_rows(&errand->out, name, &corpus->db, CORPUS_BIND(corpus, statement, TEXT_ARG(id)));
}

static void write_row(struct errand *errand, const char *statement, struct str id)
{
    sqlite3_stmt *row = CORPUS_BIND(errand->corpus, statement, TEXT_ARG(id));
    while (db_next(&errand->corpus->db, row))
        db_write_columns(&errand->out, row);
}

static void write_summary(struct errand *errand, struct str id)
{
    write_row(errand, "knowledge/listing#summary", id);
    cited_write_warning(&errand->out, errand->corpus, id);
    write_real(&errand->out, "utility", demand_utility(errand->corpus, id));
}

int memory_show(struct errand *errand)
{
    if (reconcile_defers(errand, memory_show))
        return 0;
    struct corpus *corpus = errand->corpus;
    struct item item;
    if (errand_find_item(errand, &item) < 0)
        return -1;
    demand_note(corpus, &errand->visit, item.id, DEMAND_READ, STR_EMPTY);
    write_summary(errand, item.id);
    write_text(&errand->out, "body", item.body);
    write_row(errand, "knowledge/listing#details", item.id);
    write_text_if_any(&errand->out, "source_url", item.source_url);
    write_rows(errand, "files", "knowledge/listing#files", item.id);
    write_rows(errand, "predecessors", "knowledge/listing#predecessors", item.id);
    write_rows(errand, "successors", "knowledge/listing#successors", item.id);
    write_rows(errand, "linked_from", "knowledge/listing#linked_from", item.id);
    if (errand->asker.is_owner) {
        write_text(&errand->out, "path", str_of(source_absolute(corpus, source_of(corpus, &item))));
        write_rows(errand, "injected", "knowledge/listing#injected", item.id);
        write_rows(errand, "history", "knowledge/listing#history", item.id);
    }
    return 0;
}

struct filter {
    bool wants_notes;
    struct str project;
    struct str kind;
    struct str state;
    struct str cited_after; /* how far the check for staleness has come */
};

static void write_listed(struct errand *errand, struct listed item)
{
    write_summary(errand, item.ref);
}

/* A cursor is the last row's time and id, with an underscore between them. */
static int write_page(struct errand *errand)
{
    const struct filter *filter = errand->context;
    struct corpus *corpus = errand->corpus;
    const struct arguments *arguments = &errand->arguments;
    sqlite3_stmt *rows =
        CORPUS_BIND(corpus, "knowledge/listing#keys", INT_ARG(filter->wants_notes),
                    errand_wants_all_projects(errand) ? NULL_ARG : TEXT_ARG(filter->project),
                    TEXT_ARG(filter->kind), TEXT_ARG(argument_trimmed(arguments, "tag")),
                    TEXT_ARG(filter->state));
    struct page page = page_read(corpus, rows, KEYS_FALL, argument_trimmed(arguments, "cursor"),
                                 page_limit(arguments));
    page_write(errand, filter->wants_notes ? "notes" : "memories", &page, write_listed);
    return 0;
}

static int check_all_cited(struct errand *errand)
{
    struct filter *filter = errand->context;
    if (!cited_refresh_some(errand->corpus, &filter->cited_after))
        return write_page(errand);
    errand_yield(errand, check_all_cited);
    return 0;
}

static int take_choice(struct errand *errand, const char *name, const char *const choices[],
                       struct str *choice)
{
    struct str given = argument_trimmed(&errand->arguments, name);
    int place = given.len > 0 ? choice_find(given, choices, name, &errand->err) : 0;
    if (place >= 0 && given.len > 0)
        *choice = str_of(choices[place]);
    return place < 0 ? -1 : 0;
}

static int list(struct errand *errand, bool wants_notes)
{
    static const char *const states[] = {"active",     "stale", "favorite", "archived",
                                         "superseded", "all",   NULL};
    struct filter *filter = arena_alloc(errand->corpus->arena, sizeof(*filter));
    *filter = (struct filter){wants_notes, .state = STR("active")};
    errand->context = filter;
    if (errand_scope_to_read(errand, &filter->project) < 0 ||
        take_choice(errand, "kind", item_kinds, &filter->kind) < 0 ||
        take_choice(errand, "state", states, &filter->state) < 0)
        return -1;
    struct str cursor = argument_trimmed(&errand->arguments, "cursor"), time;
    int64_t ms;
    if (str_split(&cursor, '_', &time) && (!clock_parse(time, &ms) || cursor.len == 0))
        return error_set_code(&errand->err, EINVAL, "'cursor' must be a reply's 'next'");
    return str_is(filter->state, "stale") ? check_all_cited(errand) : write_page(errand);
}

int memory_list_memories(struct errand *errand)
{
    return reconcile_defers(errand, memory_list_memories) ? 0 : list(errand, false);
}

int memory_list_notes(struct errand *errand)
{
    return reconcile_defers(errand, memory_list_notes) ? 0 : list(errand, true);
}

static int write_problems(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    const int64_t *changes_before = errand->context;
    if (reconcile_some(corpus)) {
        errand_yield(errand, write_problems);
        return 0;
    }
    write_row(errand, "knowledge/listing#counts", STR_EMPTY);
    write_int(&errand->out, "were_out_of_step", reconcile_changes(corpus) - *changes_before);
    write_rows(errand, "problems", "knowledge/listing#problems", str_of(corpus->data_dir));
    return 0;
}

int memory_list_problems(struct errand *errand)
{
    if (reconcile_defers(errand, memory_list_problems))
        return 0;
    int64_t *changes_before = arena_alloc(errand->corpus->arena, sizeof(*changes_before));
    *changes_before = reconcile_changes(errand->corpus);
    errand->context = changes_before;
    reconcile_start(errand->corpus, true);
    return write_problems(errand);
}
