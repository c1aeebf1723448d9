/* Finds a GreptimeDB program that may open the data, downloading one if need be. */
#ifndef TMA1_STORE_GREPTIME_INSTALL_H
#define TMA1_STORE_GREPTIME_INSTALL_H

#include "../choice.h"

#include <uv.h>

/* Under the data directory. */
#define INSTALL_PROGRAM "bin/greptime"

struct install;

/* All three run from the loop, and none after install_close. One of the last two ends it. */
struct install_options {
    const struct config *config;
    struct choice *choice; /* its versions are read and kept current, but it is not saved */
    bool may_download;
    bool has_fallback; /* give up, rather than wait, when no release can be reached */
    void (*waiting)(const char *why, void *arg);
    void (*found)(const char *program, const char *version, void *arg);
    void (*failed)(const char *why, void *arg);
    void *arg;
};

struct install *install_start(uv_loop_t *loop, const struct install_options *options);
/* Both are 0 unless an archive is being fetched; the total also when it is unknown. */
void install_progress(const struct install *install, int64_t *received, int64_t *total);
/* Not from one of its callbacks. Keeps a partial download, calls `closed` from the loop, and
 * frees the install. */
void install_close(struct install *install, void (*closed)(void *arg));

#endif
