/* The handlers behind api_handle. */
#ifndef TMA1_API_ROUTES_H
#define TMA1_API_ROUTES_H

#include "tma1/api/api.h"
#include "tma1/base/json_writer.h"

#define JSON_BODY_MAX ((size_t)1024 * 1024)
#define BROWSER_KEY_PARAMETER "access_key"
#define PROM_PREFIX "/api/prom/"

struct route {
    const char *path;   /* one that ends with a slash also takes every path below it */
    const char *method; /* NULL takes any; a path may have a line for each of several */
    void (*handle)(struct api *api, struct http_request *request);
    bool is_public; /* it shows nothing of the user's, and anyone may call it */
};

/* Each is in the file of its name, and ends with a NULL path. */
extern const struct route access_routes[];
extern const struct route agent_view_routes[];
extern const struct route blame_routes[];
extern const struct route block_routes[];
extern const struct route budget_routes[];
extern const struct route context_routes[];
extern const struct route doctor_routes[];
extern const struct route forget_routes[];
extern const struct route knowledge_routes[];
extern const struct route overview_routes[];
extern const struct route price_routes[];
extern const struct route project_routes[];
extern const struct route prompt_routes[];
extern const struct route recall_routes[];
extern const struct route session_routes[];
extern const struct route settings_routes[];
extern const struct route statusline_routes[];
extern const struct route waste_routes[];

/* Answers 503 when a query failed because the store is not ready, else 502. */
void reply_store_failure(struct http_request *request, const struct error *err);
/* The callback for a report of the store: answers with its JSON, or its failure. */
void reply_report(struct str json, const struct error *failure, void *request);

/* Returns false, having answered, unless the body is a JSON object of at most JSON_BODY_MAX. */
bool read_json_body(struct http_request *request, struct span *object);
/* Answers 200 with the JSON, and releases it. */
void reply_written(struct http_request *request, struct writer *out);
/* The same once all that is queued is readable, or 503 when the store stays away. */
void reply_when_stored(struct api *api, struct http_request *request, struct writer *out);

/* As ingest_sync, but fails when the store stays away. */
void api_sync(struct api *api, bool numbers_only, ingest_done done, void *arg);

/* A tool's numeric argument: `fallback` for zero or less, and else brought into range. */
int64_t tool_number(int64_t given, int64_t fallback, int64_t least, int64_t most);

/* The parameter `at`, an RFC 3339 time; now when it is left out. */
int read_moment(struct str form, int64_t *at_ms, struct error *err);

bool host_is_loopback(struct str host);
/* Says why a request is refused as a foreign page's. Returns NULL when it may pass. */
const char *guard_refusal(const struct api *api, const struct http_request *request);

void route_health(struct api *api, struct http_request *request);
void route_status(struct api *api, struct http_request *request);
void route_sync(struct api *api, struct http_request *request);
void route_query(struct api *api, struct http_request *request);
void route_exec_query(struct api *api, struct http_request *request);
void route_console(struct api *api, struct http_request *request);
void route_prom(struct api *api, struct http_request *request);
void route_hook(struct api *api, struct http_request *request);
void route_stream(struct api *api, struct http_request *request);
void route_otlp(struct api *api, struct http_request *request);

/* Appends the member "warnings", an array of what needs the user's attention. */
void add_warnings(struct api *api, struct buf *json);

#endif
