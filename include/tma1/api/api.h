/* The daemon's HTTP routes. Loop thread only. */
#ifndef TMA1_API_API_H
#define TMA1_API_API_H

#include "tma1/base/map.h"
#include "tma1/ingest/ingest.h"

/* The owner fills in the first five, which are borrowed, and zeroes the rest. */
struct api {
    const struct config *config;
    struct store *store;
    struct ingest *ingest;
    struct stream_hub *stream;
    int port; /* the one being listened on */

    uv_timer_t traffic_timer;
    struct map traffic;      /* hooks by event, since the last line in the log */
    struct map file_changes; /* when each FileChanged was last taken */

    uv_timer_t sync_timer;
    size_t syncs;
    int64_t store_seen_ms; /* when a waiting sync last saw the store work */
};

void api_init(struct api *api, uv_loop_t *loop);
/* The api must outlive the loop's next round. */
void api_close(struct api *api);
/* An http_handler whose argument is the api. */
void api_handle(struct http_request *request, void *arg);

/* "http://localhost:14318", owned by the caller. */
char *api_address(const char *host, int port);

#endif
