/* Writing and reading a .tar.gz of plain files. Both block. */
#ifndef TMA1_ARCHIVE_TARBALL_H
#define TMA1_ARCHIVE_TARBALL_H

#include "tma1/base/error.h"
#include "tma1/base/str.h"

struct tarball_entry {
    const char *name;
    const char *source;
};

/* An entry whose source has vanished is left out. */
int tarball_pack(int fd, const struct tarball_entry entries[], size_t count, struct error *err);

/* Unpacks into an empty folder. It refuses links, a name that layout.h does not know, and what
 * grows out of all proportion. After a failure the folder holds what came before. */
int tarball_unpack(int fd, const char *folder, struct error *err);

#endif
