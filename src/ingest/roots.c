#include "roots.h"

#include "tma1/base/fs.h"

#include <stdlib.h>
#include <unistd.h>

static void add_root(struct roots *roots, const struct agent *agent, char *path)
{
    if (roots_holding(roots, str_of(path))) {
        free(path);
        return;
    }
    roots->items = xrealloc(roots->items, (roots->count + 1) * sizeof(*roots->items));
    roots->items[roots->count++] = (struct root){path, agent};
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

struct roots roots_find(const char *home)
{
    struct roots roots = {0};
    for (size_t i = 0; agents[i]; i++) {
        for (const struct agent_root *root = agents[i]->roots; root && root->below; root++) {
            /* History from before the variable was set counts too. */
            add_root(&roots, agents[i],
                     xasprintf("%s/%s/%s", home, root->home_directory, root->below));
            struct str list = str_of(root->variable ? getenv(root->variable) : NULL);
            struct str directory;
            while (str_split(&list, ',', &directory)) {
                if (str_trim(directory).len > 0)
                    add_root(&roots, agents[i], path_below(str_trim(directory), root->below, home));
            }
        }
    }
    return roots;
}

void roots_release(struct roots *roots)
{
    for (size_t i = 0; i < roots->count; i++)
        free(roots->items[i].path);
    free(roots->items);
    *roots = (struct roots){0};
}

const struct root *roots_holding(const struct roots *roots, struct str path)
{
    for (size_t i = 0; i < roots->count; i++) {
        if (path_within(path, str_of(roots->items[i].path)))
            return &roots->items[i];
    }
    return NULL;
}

bool roots_below(const struct roots *roots, struct str path)
{
    for (size_t i = 0; i < roots->count; i++) {
        if (path_within(str_of(roots->items[i].path), path))
            return true;
    }
    return false;
}
