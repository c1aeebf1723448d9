#include "tma1/reports/projects.h"

#include <ctype.h>

/* Bounds the work for a root of absurd depth, which then goes by its whole path. */
#define MAX_NAME_FOLDERS 32

typedef bool (*root_test)(const struct projects *projects, struct str root, struct str wanted);

/* Histories are copied between machines, so a root may be a Windows path. */
static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

static bool is_absolute(struct str path)
{
    if (path.len >= 2 && isalpha((unsigned char)path.ptr[0]) && path.ptr[1] == ':')
        return path.len == 2 || is_separator(path.ptr[2]);
    return path.len > 0 && is_separator(path.ptr[0]);
}

static struct str without_final_separators(struct str path)
{
    while (path.len > 1 && is_separator(path.ptr[path.len - 1]))
        path.len--;
    return path;
}

/* Lengthens `*ending`, which starts empty, by one folder of `root`. False once it is all of it. */
static bool lengthen(struct str root, struct str *ending)
{
    root = without_final_separators(root);
    if (ending->len == root.len)
        return false;
    size_t start = root.len - ending->len - 1;
    while (start > 0 && !is_separator(root.ptr[start - 1]))
        start--;
    *ending = str_skip(root, start);
    return true;
}

void projects_release(struct projects *projects)
{
    map_release(&projects->roots, NULL);
    map_release(&projects->endings, NULL);
    arena_release(&projects->arena);
}

void projects_add(struct projects *projects, struct str root)
{
    if (root.len == 0 || map_put(&projects->roots, root, projects))
        return;
    struct str ending = STR_EMPTY;
    for (int folders = 0; folders < MAX_NAME_FOLDERS && lengthen(root, &ending); folders++) {
        size_t *count =
            map_get_or_add_in(&projects->endings, ending, sizeof(*count), &projects->arena);
        ++*count;
    }
}

struct str projects_name(const struct projects *projects, struct str root)
{
    size_t own = map_get(&projects->roots, root) ? 1 : 0;
    struct str ending = STR_EMPTY;
    for (int folders = 0; folders < MAX_NAME_FOLDERS && lengthen(root, &ending); folders++) {
        const size_t *count = map_get(&projects->endings, ending);
        if (!count || *count == own)
            return ending;
    }
    return root;
}

static bool lies_beneath(struct str path, struct str folder)
{
    return path.len > folder.len && str_equal(str_head(path, folder.len), folder) &&
           (is_separator(path.ptr[folder.len]) || is_separator(folder.ptr[folder.len - 1]));
}

static bool root_is(const struct projects *projects, struct str root, struct str path)
{
    (void)projects;
    return str_equal(without_final_separators(root), path);
}

static bool root_is_beneath(const struct projects *projects, struct str root, struct str path)
{
    (void)projects;
    return lies_beneath(root, path);
}

static bool root_is_named(const struct projects *projects, struct str root, struct str name)
{
    return str_equal(projects_name(projects, root), name);
}

static bool root_ends_in(const struct projects *projects, struct str root, struct str name)
{
    (void)projects;
    struct str ending = STR_EMPTY;
    while (ending.len < name.len && lengthen(root, &ending))
        continue;
    return str_equal(ending, name);
}

static bool visit_passing(const struct projects *projects, root_test test, struct str wanted,
                          void (*visit)(struct str root, void *arg), void *arg)
{
    bool found = false;
    size_t cursor = 0;
    struct str root;
    while (map_next(&projects->roots, &cursor, &root)) {
        if (test(projects, root, wanted)) {
            visit(root, arg);
            found = true;
        }
    }
    return found;
}

/* Empty when there is none. */
static struct str nearest_root_above(const struct projects *projects, struct str path)
{
    struct str nearest = STR_EMPTY, root;
    size_t cursor = 0;
    while (map_next(&projects->roots, &cursor, &root)) {
        if (root.len > nearest.len && lies_beneath(path, root))
            nearest = root;
    }
    return nearest;
}

void projects_select(const struct projects *projects, struct str wanted,
                     void (*visit)(struct str root, void *arg), void *arg)
{
    wanted = without_final_separators(wanted);
    if (!is_absolute(wanted)) {
        if (!visit_passing(projects, root_is_named, wanted, visit, arg))
            visit_passing(projects, root_ends_in, wanted, visit, arg);
        return;
    }
    if (visit_passing(projects, root_is, wanted, visit, arg) ||
        visit_passing(projects, root_is_beneath, wanted, visit, arg))
        return;
    struct str above = nearest_root_above(projects, wanted);
    if (above.len > 0)
        visit(above, arg);
}
