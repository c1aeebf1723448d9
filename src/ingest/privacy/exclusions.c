#include "tma1/ingest/privacy.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

void exclusions_set(struct exclusions *exclusions, const struct privacy_config *privacy,
                    const char *home)
{
    buf_clear(&exclusions->folders);
    struct str folder;
    for (struct str rest = str_of(privacy->excluded); str_split(&rest, ':', &folder);) {
        bool is_at_home = str_starts(folder, "~");
        struct str tail = str_skip(folder, is_at_home);
        char *path = xasprintf("%s%.*s", is_at_home ? home : "", STR_ARG(tail));
        char *real = realpath(path, NULL);
        buf_printf(&exclusions->folders, "%s%c", path, '\0');
        if (real && !str_is(str_of(real), path))
            buf_printf(&exclusions->folders, "%s%c", real, '\0');
        free(real);
        free(path);
    }
}

void exclusions_release(struct exclusions *exclusions)
{
    buf_release(&exclusions->folders);
}

struct str exclusions_find(const struct exclusions *exclusions, struct str path)
{
    struct str folder;
    for (struct str rest = buf_str(&exclusions->folders); str_split(&rest, '\0', &folder);) {
        if (path_within(path, folder))
            return folder;
    }
    return STR_EMPTY;
}
