/* Skills and commands, from packaging/plugin/skills. In an agent's folders for them, `tma1` and the
 * names that start with `tma1-` are ours. */
#include "own_files.h"
#include "parts.h"
#include "user_file.h"

#include "tma1/base/embedded.h"
#include "tma1/base/fs.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

extern const struct embedded_file skill_files[];

struct shelf {
    struct site *site;
    const struct skills_part *part;
    const char *folder;
    bool holds_commands;
};

/* Returns how many the adapter has. */
static size_t shelves_of(struct site *site, const struct adapter *adapter, struct shelf shelves[2])
{
    const struct skills_part *parts[] = {&adapter->skills, &adapter->commands};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]->names)
            shelves[count++] = (struct shelf){site, parts[i], site_place(site, &parts[i]->folder),
                                              parts[i] == &adapter->commands};
    }
    return count;
}

/* Where a built-in file belongs on this shelf, or NULL. */
static const char *path_on(const struct shelf *shelf, const struct embedded_file *file)
{
    struct str skill = path_parent(str_of(file->name));
    if (!str_is_any(skill, shelf->part->names))
        return NULL;
    if (!shelf->holds_commands)
        return site_format(shelf->site, "%s/%s", shelf->folder, file->name);
    if (!str_ends(str_of(file->name), "/SKILL.md"))
        return NULL;
    return site_format(shelf->site, "%s/%.*s.md", shelf->folder, STR_ARG(skill));
}

static const char *purpose_of(const struct shelf *shelf)
{
    return shelf->holds_commands ? "command" : "skill";
}

/* Anything else in a skill's folder was put there by the user, and stays. */
static void remove_skill(struct site *site, const char *folder)
{
    struct stat info;
    if (lstat(folder, &info) == 0 && !S_ISDIR(info.st_mode)) {
        remove_own_file(site, folder, "skill");
        return;
    }
    remove_own_file(site, site_format(site, "%s/SKILL.md", folder), "skill");
    remove_own_file(site, site_format(site, "%s/REFERENCE.md", folder), "skill");
    if (!site->request->is_dry_run)
        (void)rmdir(folder);
}

static bool is_same_folder(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Whether one of `keepers` has that name on this shelf. Users link one agent's to another's. */
static bool is_kept(const struct shelf *shelf, struct str name,
                    const bool keepers[SETUP_ADAPTER_COUNT])
{
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++) {
        struct shelf theirs[2];
        size_t count = keepers[i] ? shelves_of(shelf->site, adapters[i], theirs) : 0;
        for (const struct shelf *other = theirs; other < theirs + count; other++) {
            if (str_is_any(name, other->part->names) &&
                is_same_folder(other->folder, shelf->folder))
                return true;
        }
    }
    return false;
}

static void sweep(const struct shelf *shelf, const bool keepers[SETUP_ADAPTER_COUNT],
                  bool is_uninstall)
{
    struct dirent **entries;
    int count = scandir(shelf->folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        struct str name = str_of(entries[i]->d_name);
        const char *path = site_format(shelf->site, "%s/%s", shelf->folder, name.ptr);
        bool fits = !shelf->holds_commands || str_ends(name, ".md");
        name.len -= fits && shelf->holds_commands ? 3 : 0;
        bool is_ours = str_starts(name, "tma1-") || (is_uninstall && str_is(name, "tma1"));
        if (fits && is_ours && !is_kept(shelf, name, keepers)) {
            if (shelf->holds_commands)
                remove_own_file(shelf->site, path, "command");
            else
                remove_skill(shelf->site, path);
        }
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
}

void skills_add(struct site *site, const struct adapter *adapter)
{
    bool everyone[SETUP_ADAPTER_COUNT];
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++)
        everyone[i] = true;
    struct shelf shelves[2];
    size_t count = shelves_of(site, adapter, shelves);
    for (const struct shelf *shelf = shelves; shelf < shelves + count; shelf++) {
        for (const struct embedded_file *file = skill_files; file->name; file++) {
            const char *path = path_on(shelf, file);
            if (path)
                change_own_file(site, path, purpose_of(shelf), file->content, 0644);
        }
        sweep(shelf, everyone, false);
    }
}

void skills_remove(struct site *site, const struct adapter *adapter,
                   const bool staying[SETUP_ADAPTER_COUNT])
{
    struct shelf shelves[2];
    size_t count = shelves_of(site, adapter, shelves);
    for (size_t i = 0; i < count; i++)
        sweep(&shelves[i], staying, true);
}

void skills_inspect(struct site *site, const struct adapter *adapter, struct wiring_part *out)
{
    struct shelf shelves[2];
    size_t count = shelves_of(site, adapter, shelves);
    if (count == 0)
        return;
    const char *different = NULL;
    bool has_any = false;
    for (const struct shelf *shelf = shelves; shelf < shelves + count; shelf++) {
        for (const struct embedded_file *file = skill_files; file->name; file++) {
            const char *path = path_on(shelf, file);
            has_any |= path && path_exists(path);
            if (path && !different && !fs_file_holds(path, file->content))
                different = path;
        }
    }
    out->path = shelves[0].folder;
    out->state = !has_any ? WIRING_ABSENT : different ? WIRING_STALE : WIRING_OK;
    if (out->state == WIRING_STALE)
        out->detail =
            site_format(site, "%s is missing, or differs from the built-in one", different);
}
