/* The daemon's HTTP routes. Loop thread only. */
#ifndef TMA1_API_API_H
#define TMA1_API_API_H

#include "tma1/api/access.h"
#include "tma1/base/map.h"
#include "tma1/budget/keeper.h"
#include "tma1/ingest/ingest.h"
#include "tma1/knowledge/knowledge.h"
#include "tma1/perception/perception.h"

#define STATUSLINE_WINDOWS 2

struct reported_limit {
    double percent;
    int64_t resets_ms;
};

/* What POST /api/statusline last stored and read. */
struct statusline {
    struct reported_limit limits[STATUSLINE_WINDOWS];
    int64_t day_from_ms;
    int64_t day_read_ms;
    int64_t day_cost; /* billionths of a dollar */
    int64_t day_unpriced_calls;
    size_t reads; /* under way */
};

/* The owner fills in those up to the port, which are borrowed, and zeroes the rest. */
struct api {
    struct config *config; /* the settings route changes it */
    struct store *store;
    struct ingest *ingest;
    struct sensors *sensors;
    struct perception *perception;
    struct knowledge *knowledge;
    struct keeper *keeper; /* NULL once the daemon has stopped taking requests */
    struct stream_hub *stream;
    struct access access;
    int port; /* the one being listened on */

    uv_timer_t traffic_timer;
    struct map traffic;      /* hooks by event, since the last line in the log */
    struct map file_changes; /* when each FileChanged was last taken */

    struct statusline statusline;

    uv_timer_t sync_timer;
    size_t syncs;
    int64_t store_seen_ms; /* when a waiting sync last saw the store work */

    bool has_stopped_serving;       /* set by the owner; the parts above may be gone */
    struct settings_save *saves;    /* in order; the first is being written */
    struct http_client *llm_client; /* NULL until a review is asked for */
    int llm_calls;
    struct worker *git_worker; /* NULL until a reply needs a repository's history */
};

void api_init(struct api *api, uv_loop_t *loop);
/* Once its parts have started: finishes what `tma1 forget` began in an earlier run. */
void api_resume_forgetting(struct api *api);
/* The api must outlive the loop's next round. */
void api_close(struct api *api);
/* An http_handler whose argument is the api. */
void api_handle(struct http_request *request, void *arg);

/* Both are owned by the caller. The second is for people: "http://localhost:14318". */
char *api_url(const char *host, int port);
char *api_address(const char *host, int port);

#endif
