#include "tma1/cli/project_flag.h"

#include "tma1/base/fs.h"
#include "tma1/ingest/repository.h"

#include <stdlib.h>

static bool starts_with_dots(struct str path)
{
    struct str first = STR_EMPTY;
    str_split(&path, '/', &first);
    return str_is(first, ".") || str_is(first, "..");
}

/* For a folder that is gone, `.` and `..` can only be followed by name. */
static char *join_to_working_directory(struct str relative)
{
    char *start = realpath(".", NULL);
    if (!start)
        return NULL;
    struct buf path = BUF_INIT;
    buf_add_cstr(&path, start);
    free(start);
    struct str part;
    while (str_split(&relative, '/', &part)) {
        if (str_is(part, ".."))
            buf_set_len(&path, path_parent(buf_str(&path)).len);
        else if (part.len > 0 && !str_is(part, "."))
            buf_printf(&path, "%s%.*s", path.len > 1 ? "/" : "", STR_ARG(part));
    }
    return buf_detach(&path);
}

/* Takes over `folder`. */
static char *project_of(char *folder)
{
    struct arena arena = {0};
    char *root = str_dup(str_or(repository_above(&arena, str_of(folder), 1), str_of(folder)));
    arena_release(&arena);
    free(folder);
    return root;
}

/* A qualified name has slashes too, so such a value is a path only if it starts with a dot or
 * leads somewhere. */
char *project_flag_resolve(const char *value)
{
    struct str text = str_of(value);
    bool is_path = starts_with_dots(text);
    if (str_starts(text, "/") || (!is_path && !str_contains(text, "/")))
        return str_dup(text);
    char *real = realpath(value, NULL);
    if (real)
        return project_of(real);
    return is_path ? join_to_working_directory(text) : str_dup(text);
}
