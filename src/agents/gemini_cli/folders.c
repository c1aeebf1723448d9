/* A chat names neither its parent nor its project. */
#include "gemini_cli.h"

#include "tma1/base/fs.h"
#include "tma1/base/sha256.h"

#include <stdio.h>

struct str gemini_parent_of(const struct transcript *file)
{
    struct str folder = path_base(path_parent(file->path));
    return str_is(folder, "chats") ? STR_EMPTY : folder;
}

static bool hashes_to(struct str folder, struct str hex)
{
    char text[SHA256_TEXT_SIZE];
    return str_equal(sha256_format(folder, text), hex);
}

/* The chats are under a short name for the project, or in older releases its path's hash. */
struct str gemini_project_of(const struct transcript *file, struct span hash, struct records *out)
{
    bool is_subagent = gemini_parent_of(file).len > 0;
    struct str marked =
        str_trim(read_beside(file, is_subagent ? "../../.project_root" : "../.project_root", out));
    if (str_starts(marked, "/"))
        return records_copy(out, marked, PATH_MAX_BYTES);
    struct str chats = path_parent(is_subagent ? path_parent(file->path) : file->path);
    struct span list, path, name;
    const char *relative = is_subagent ? "../../../../projects.json" : "../../../projects.json";
    (void)span_parse(read_beside(file, relative, out), &list, NULL);
    struct span_cursor projects = span_members(span_get(list, "projects"));
    while (span_next_member(&projects, &path, &name)) {
        struct str folder = records_name(out, path, PATH_MAX_BYTES);
        if (str_equal(span_raw(name), path_base(path_parent(chats))) ||
            hashes_to(folder, span_raw(hash)))
            return folder;
    }
    return STR_EMPTY;
}

void gemini_guess_project(const struct transcript *file, struct span calls, struct records *out)
{
    struct gemini_state *state = file->state;
    struct span call;
    for (struct span_cursor at = span_elements(calls); span_next_element(&at, &call);) {
        struct span path = span_get(span_get(call, "resultDisplay"), "filePath");
        if (!span_given(path))
            path = span_get(span_get(call, "args"), "file_path");
        struct str folder = records_name(out, path, PATH_MAX_BYTES);
        for (; str_starts(folder, "/") && folder.len > 1; folder = path_parent(folder)) {
            if (hashes_to(folder, str_of(state->project_hash)))
                str_copy(state->cwd, sizeof(state->cwd), folder);
        }
    }
}
