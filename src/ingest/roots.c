#include "roots.h"

#include "tma1/base/fs.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Takes over the texts of `root`. */
static void add_root(struct roots *roots, struct root root)
{
    const struct root *above = roots_holding(roots, str_of(root.path));
    if (above && (!above->folders || strcmp(above->path, root.path) == 0)) {
        free(root.path);
        free(root.only_file);
        return;
    }
    roots->items = xrealloc(roots->items, (roots->count + 1) * sizeof(*roots->items));
    roots->items[roots->count++] = root;
}

/* `<directory>/<below>`, made absolute. */
static char *path_below(struct str directory, const char *below, const char *home)
{
    while (str_ends(directory, "/"))
        directory.len--;
    if (str_is(directory, "~") || str_starts(directory, "~/"))
        return xasprintf("%s%.*s/%s", home, STR_ARG(str_skip(directory, 1)), below);
    char cwd[PATH_MAX_BYTES];
    if (directory.len == 0 || str_starts(directory, "/") || !getcwd(cwd, sizeof(cwd)))
        return xasprintf("%.*s/%s", STR_ARG(directory), below);
    return xasprintf("%s/%.*s/%s", cwd, STR_ARG(directory), below);
}

static void add_place(struct roots *roots, const struct agent *agent,
                      const struct agent_root *place, char *path)
{
    if (str_ends(str_of(path), "/") && path[1] != '\0')
        path[strlen(path) - 1] = '\0';
    struct root root = {path, agent, place->folders};
    if (place->names_file) {
        root = (struct root){str_dup(path_parent(str_of(path))), agent, "",
                             str_dup(path_base(str_of(path)))};
        free(path);
    }
    add_root(roots, root);
}

static void add_places(struct roots *roots, const struct agent *agent,
                       const struct agent_root *place, const char *home)
{
    struct str list = str_of(place->variable ? getenv(place->variable) : NULL);
    /* History from before the variable was set counts too, unless it is meant to be left out. */
    if (place->home_directory && !(place->is_replaced && str_trim(list).len > 0))
        add_place(roots, agent, place,
                  xasprintf("%s/%s%s%s", home, place->home_directory,
                            place->home_directory[0] ? "/" : "", place->below));
    struct str directory;
    while (str_split(&list, ',', &directory)) {
        directory = str_trim(directory);
        if (place->names_file ? str_starts(directory, "/") : directory.len > 0)
            add_place(roots, agent, place, path_below(directory, place->below, home));
    }
}

struct roots roots_find(const char *home)
{
    struct roots roots = {0};
    const struct agent *agent;
    for (size_t i = 0; (agent = agent_at(i)); i++) {
        for (const struct agent_root *place = agent->roots; place && place->below; place++)
            add_places(&roots, agent, place, home);
    }
    return roots;
}

void roots_release(struct roots *roots)
{
    for (size_t i = 0; i < roots->count; i++) {
        free(roots->items[i].path);
        free(roots->items[i].only_file);
    }
    free(roots->items);
    *roots = (struct roots){0};
}

const struct root *roots_holding(const struct roots *roots, struct str path)
{
    const struct root *nearest = NULL;
    for (size_t i = 0; i < roots->count; i++) {
        const struct root *root = &roots->items[i];
        if (path_within(path, str_of(root->path)) &&
            (!nearest || strlen(root->path) > strlen(nearest->path)))
            nearest = root;
    }
    return nearest;
}

/* True when `relative` matches as many of the pattern's leading names as it has itself. */
static bool leads_into(struct str relative, struct str pattern)
{
    bool matches = true;
    struct str name, wanted;
    while (matches && str_split(&relative, '/', &name)) {
        if (!str_split(&pattern, '/', &wanted))
            return false;
        char *name_text = str_dup(name), *wanted_text = str_dup(wanted);
        matches = fnmatch(wanted_text, name_text, FNM_PERIOD) == 0;
        free(name_text);
        free(wanted_text);
    }
    return matches;
}

bool root_enters(const struct root *root, struct str folder)
{
    struct str relative = str_skip(folder, strlen(root->path) + 1);
    struct str pattern;
    for (struct str rest = str_of(root->folders); str_split(&rest, '|', &pattern);) {
        if (leads_into(relative, pattern))
            return true;
    }
    return !root->folders || relative.len == 0;
}

bool roots_below(const struct roots *roots, struct str path)
{
    for (size_t i = 0; i < roots->count; i++) {
        if (path_within(str_of(roots->items[i].path), path))
            return true;
    }
    return false;
}
