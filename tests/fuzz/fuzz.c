#include "fuzz.h"

#include "tma1/base/fs.h"
#include "tma1/base/hash.h"
#include "tma1/base/text.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_BYTES_MAX 250

const struct fuzz_target fuzz_targets[] = {
    {"transcripts", fuzz_transcripts},
    {"hooks", fuzz_hooks},
    {"otlp", fuzz_otlp},
    {"sql", fuzz_sql},
    {"documents", fuzz_documents},
    {"json", fuzz_json},
    {"mcp", fuzz_mcp},
    {"knowledge", fuzz_knowledge},
    {"databases", fuzz_databases},
    {"commands", fuzz_commands},
    {"formats", fuzz_formats},
    {NULL},
};

unsigned fuzz_deep_every = 1;

static char *folder;

bool fuzz_goes_deep(struct str input)
{
    return hash_bytes(input) % fuzz_deep_every == 0;
}

const char *scratch_folder(void)
{
    if (!folder) {
        struct str parent = str_or(str_of(getenv("TMPDIR")), STR("/tmp"));
        folder = xasprintf("%.*s/tma1-fuzz.XXXXXX", STR_ARG(parent));
        if (!mkdtemp(folder))
            abort();
    }
    return folder;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info;
    (void)type;
    (void)place;
    return remove(path);
}

void scratch_remove(void)
{
    if (folder)
        (void)nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(folder);
    folder = NULL;
}

char *scratch_path(struct str name)
{
    if (name.len > NAME_BYTES_MAX || !is_clean_text(name) || str_contains(name, ".."))
        return NULL;
    return xasprintf("%s/home/%.*s", scratch_folder(), STR_ARG(name));
}

char *scratch_write(struct str name, struct str content)
{
    char *path = scratch_path(name);
    if (!path)
        return NULL;
    char *parent = str_dup(path_parent(str_of(path)));
    (void)fs_make_dirs(parent, NULL);
    free(parent);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0) {
        scratch_delete(path);
        return NULL;
    }
    if (fs_write_all(fd, content) < 0)
        abort();
    close(fd);
    return path;
}

void scratch_delete(char *path)
{
    size_t kept = strlen(scratch_folder()) + strlen("/home");
    for (; strlen(path) > kept; *strrchr(path, '/') = '\0')
        (void)remove(path);
    free(path);
}

bool is_clean_text(struct str text)
{
    return text_clean_length(text) == text.len;
}

bool is_clean_json(struct str text)
{
    struct span value;
    return is_clean_text(text) && span_parse(text, &value, NULL) == 0;
}
