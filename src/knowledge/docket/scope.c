#include "scope.h"

#include "tma1/base/fs.h"
#include "tma1/base/mask.h"
#include "tma1/base/words.h"
#include "tma1/ingest/repository.h"
#include "tma1/sensors/libgit.h"

#include <git2.h>
#include <string.h>

static struct str lowered(struct arena *arena, struct str text)
{
    struct buf lower = BUF_INIT;
    words_add_lower(&lower, text);
    return arena_take(arena, &lower);
}

struct str docket_text(const struct arguments *arguments, const char *name)
{
    struct str given = argument_trimmed(arguments, name);
    char *text = memcpy(arena_alloc(arguments->arena, given.len + 1), given.ptr, given.len + 1);
    mask_text(text, given.len);
    return (struct str){text, given.len};
}

struct str docket_word(const struct arguments *arguments, const char *name)
{
    return lowered(arguments->arena, docket_text(arguments, name));
}

int docket_scope_kind(const struct arguments *arguments, struct str *kind, struct error *err)
{
    static const char *const kinds[] = {"project", "user", NULL};
    *kind = docket_word(arguments, "scope_kind");
    return kind->len > 0 && choice_find(*kind, kinds, "scope_kind", err) < 0 ? -1 : 0;
}

/* The last two parts of the path in "https://host/a/b.git" or "git@host:a/b". Empty for a remote
 * on this machine. */
static struct str owner_and_name(struct str url)
{
    struct str path, rest;
    if (str_starts(url, "file:") || str_starts(url, "/") || str_starts(url, "."))
        return STR_EMPTY;
    if (str_after(url, "://", &rest) ? !str_after(rest, "/", &path) : !str_after(url, ":", &path))
        return STR_EMPTY;
    while (str_ends(path, "/"))
        path.len--;
    if (str_ends(path, ".git"))
        path.len -= STR(".git").len;
    while (str_after(path, "/", &rest) && (str_contains(rest, "/") || str_starts(path, "/")))
        path = rest;
    return path;
}

struct str docket_repository(struct arena *arena, struct str folder)
{
    if (!str_starts(folder, "/"))
        return STR_EMPTY;
    struct str root = arena_copy(arena, repository_above(arena, folder, 1));
    git_repository *repository = NULL;
    git_config *config = NULL;
    const char *url = NULL;
    if (libgit_open(&repository, root, LIBGIT_AT_FOLDER) == 0)
        (void)git_repository_config_snapshot(&config, repository);
    /* git_remote_lookup leaks in libgit2 1.5. */
    if (config)
        (void)git_config_get_string(&url, config, "remote.origin.url");
    struct str named = owner_and_name(str_of(url));
    named = lowered(arena, str_or(named, path_base(root)));
    git_config_free(config);
    git_repository_free(repository);
    return named;
}
