#include "tma1/budget/budgets.h"

#include "tma1/base/fs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FILE_VERSION 1
#define FILE_MAX_BYTES ((size_t)1024 * 1024)

static size_t place_of(const struct budgets *budgets, const struct budget *budget)
{
    size_t i = 0;
    while (i < budgets->count && (budgets->items[i].period != budget->period ||
                                  !str_equal(budgets->items[i].project, budget->project)))
        i++;
    return i;
}

int budgets_put(struct budgets *budgets, const struct budget *budget, struct error *err)
{
    size_t place = place_of(budgets, budget);
    if (place == BUDGETS_MAX)
        return error_set(err, "there are %d budgets already, which is the most", BUDGETS_MAX);
    if (budget->project.len > 0 && !str_starts(budget->project, "/"))
        return error_set(err, "the project '%s' is not an absolute path", budget->project.ptr);
    char *local = zone_local_name();
    struct budget copy = *budget;
    copy.project = arena_copy(&budgets->arena, budget->project);
    copy.zone_name = arena_copy(&budgets->arena, str_or(budget->zone_name, str_of(local)));
    free(local);
    copy.zone = zone_load(copy.zone_name, err);
    if (!copy.zone)
        return -1;
    if (place < budgets->count)
        zone_free(budgets->items[place].zone);
    else
        budgets->count++;
    budgets->items[place] = copy;
    return 0;
}

static bool is_named(struct str project, struct str name)
{
    return name.len > 0 && project.len > name.len && str_ends(project, name.ptr) &&
           project.ptr[project.len - name.len - 1] == '/';
}

int budgets_remove(struct budgets *budgets, const struct budget *budget, struct error *err)
{
    const char *period = period_names[budget->period];
    size_t place = place_of(budgets, budget);
    for (size_t i = 0; i < budgets->count; i++) {
        const struct budget *other = &budgets->items[i];
        if (other->period != budget->period || !is_named(other->project, budget->project))
            continue;
        if (place < budgets->count)
            return error_set(err, "several %s budgets are for a project '%s'; give its path",
                             period, budget->project.ptr);
        place = i;
    }
    if (place == budgets->count)
        return error_set_code(err, ENOENT, "there is no %s budget for %s; see 'tma1 budget list'",
                              period, str_or(budget->project, STR("all projects")).ptr);
    zone_free(budgets->items[place].zone);
    budgets->count--;
    memmove(&budgets->items[place], &budgets->items[place + 1],
            (budgets->count - place) * sizeof(*budget));
    return 0;
}

static int read_list(struct budgets *budgets, struct str text, struct error *err)
{
    struct span file, version, list, entry;
    if (span_parse(text, &file, err) < 0)
        return -1;
    SPAN_PICK(file, {"version", &version}, {"budgets", &list});
    if (span_int_or(version, 0) > FILE_VERSION)
        return error_set(err, "a newer tma1 wrote it");
    if (span_int_or(version, 0) != FILE_VERSION || span_type(list) != SPAN_ARRAY)
        return error_set(err, "it must have \"version\": %d and a list \"budgets\"", FILE_VERSION);
    for (struct span_cursor at = span_elements(list); span_next_element(&at, &entry);) {
        struct budget budget;
        size_t number = budgets->count + 1;
        if (budget_read(&budget, entry, true, &budgets->arena, err) < 0 ||
            budgets_put(budgets, &budget, err) < 0)
            return error_wrap(err, "budget %zu", number);
        if (budgets->count < number)
            return error_set(err, "budget %zu has the period and project of another", number);
    }
    return 0;
}

int budgets_load(struct budgets *budgets, const char *path, struct error *err)
{
    struct buf text = BUF_INIT;
    int rc = fs_read_file(path, FILE_MAX_BYTES, &text, err);
    if (rc < 0 && err->code == ENOENT)
        rc = 0;
    else if (rc == 0 && str_trim(buf_str(&text)).len > 0 &&
             read_list(budgets, buf_str(&text), err) < 0)
        rc = error_wrap(err, "cannot read '%s'", path);
    buf_release(&text);
    return rc;
}

int budgets_save(const struct budgets *budgets, const char *path, struct error *err)
{
    struct buf text = BUF_INIT;
    buf_printf(&text, "{\"version\": %d, \"budgets\": [", FILE_VERSION);
    for (size_t i = 0; i < budgets->count; i++) {
        struct writer line = {0};
        write_open(&line, NULL, '{');
        budget_write(&line, &budgets->items[i]);
        write_close(&line, '}');
        buf_printf(&text, "%s\n  %s", i > 0 ? "," : "", buf_cstr(&line.text));
        buf_release(&line.text);
    }
    buf_add_cstr(&text, "\n]}\n");
    int rc = fs_replace_file(path, buf_str(&text), err);
    buf_release(&text);
    return rc;
}

void budgets_release(struct budgets *budgets)
{
    for (size_t i = 0; i < budgets->count; i++)
        zone_free(budgets->items[i].zone);
    arena_release(&budgets->arena);
    budgets->count = 0;
}
