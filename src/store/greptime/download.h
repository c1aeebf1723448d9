/* One attempt to fetch a release: its tag, its checksum, and what is missing of its archive. */
#ifndef TMA1_STORE_GREPTIME_DOWNLOAD_H
#define TMA1_STORE_GREPTIME_DOWNLOAD_H

#include "tma1/config/config.h"
#include "tma1/http/client.h"
#include "unpack.h"
#include "version.h"

/* The caller sets the first group and zeroes the rest, which carries over to the next attempt. */
struct download {
    const struct config *config;
    struct http_client *http;
    const char *path; /* of the archive, which may hold its beginning already */
    /* `err` is NULL on success. Its code is EAGAIN when another attempt may do better. */
    void (*done)(struct download *download, const struct error *err);

    char tag[VERSION_SIZE];
    char sha256[SHA256_TEXT_SIZE]; /* empty until a release was reached */
    bool active;                   /* the archive is being fetched */
    bool resumed;                  /* some of it comes from an earlier attempt */
    int64_t received;
    int64_t total; /* 0 when unknown */

    int fd;
    bool body_began;
    int64_t reported_ms;
    struct error write_error;
};

/* `done` runs exactly once, perhaps before this returns. Closing `http` ends the attempt. */
void download_start(struct download *download);

#endif
