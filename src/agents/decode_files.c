/* Bytes that a decoder is not handed: a small file nearby, and the inside of a zstd frame. */
#include "decode.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <stdlib.h>
#include <zstd.h>

#define BESIDE_MAX ((size_t)4 * 1024 * 1024)
#define INFLATE_STEP ((size_t)64 * 1024)

/* `pattern` ends with a folder named `*` and then `name`. */
static bool read_from_any(const char *pattern, struct str name, struct buf *content)
{
    struct str whole = str_of(pattern);
    char *above = str_dup(str_head(whole, whole.len - name.len - STR("/*/").len));
    DIR *folder = opendir(above);
    bool is_read = false;
    for (const struct dirent *entry; folder && !is_read && (entry = readdir(folder));) {
        char *path = xasprintf("%s/%s/%.*s", above, entry->d_name, STR_ARG(name));
        buf_clear(content);
        is_read = entry->d_name[0] != '.' && fs_read_file(path, BESIDE_MAX, content, NULL) == 0;
        free(path);
    }
    if (folder)
        closedir(folder);
    free(above);
    return is_read;
}

struct str read_beside(const struct transcript *file, const char *relative, struct records *out)
{
    struct str folder = path_parent(file->path);
    struct str rest = str_of(relative);
    for (; str_starts(rest, "../"); rest = str_skip(rest, 3))
        folder = path_parent(folder);
    char *path = xasprintf("%.*s/%.*s", STR_ARG(folder), STR_ARG(rest));
    struct buf content = BUF_INIT;
    struct str after;
    bool is_read = str_after(rest, "/*/", &after)
                       ? read_from_any(path, after, &content)
                       : fs_read_file(path, BESIDE_MAX, &content, NULL) == 0;
    if (!is_read)
        buf_clear(&content);
    struct str kept = arena_take(&out->arena, &content);
    free(path);
    return kept;
}

bool add_inflated(struct buf *out, struct str frame, size_t max_bytes)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    if (!stream)
        abort();
    size_t start = out->len;
    ZSTD_inBuffer in = {frame.ptr, frame.len, 0};
    size_t wanted;
    bool has_more;
    do {
        ZSTD_outBuffer part = {buf_reserve(out, INFLATE_STEP), INFLATE_STEP, 0};
        wanted = ZSTD_decompressStream(stream, &part, &in);
        buf_set_len(out, out->len + part.pos);
        has_more = in.pos < in.size || (wanted != 0 && part.pos == part.size);
    } while (has_more && !ZSTD_isError(wanted) && out->len - start <= max_bytes);
    ZSTD_freeDStream(stream);
    return wanted == 0 && out->len - start <= max_bytes;
}
