#include "tma1/base/embedded.h"

const struct embedded_file *embedded_find(const struct embedded_file files[], struct str name)
{
    for (const struct embedded_file *file = files; file->name; file++) {
        if (str_is(name, file->name))
            return file;
    }
    return NULL;
}
