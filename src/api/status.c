#include "routes.h"

#include "tma1/base/json.h"
#include "tma1/base/version.h"

#include <stdlib.h>

void route_health(struct api *api, struct http_request *request)
{
    (void)api;
    http_reply(request, 200, JSON_TYPE, STR("{\"status\":\"ok\"}"));
}

static void add_name(struct buf *json, const char *name)
{
    buf_printf(json, "%s\"%s\":", str_ends(buf_str(json), "{") ? "" : ",", name);
}

static void add_text(struct buf *json, const char *name, const char *text)
{
    add_name(json, name);
    json_add_string(json, str_of(text));
}

static void add_number(struct buf *json, const char *name, int64_t number)
{
    add_name(json, name);
    buf_add_int(json, number);
}

void add_warnings(struct api *api, struct buf *json)
{
    struct str rest = ingest_status(api->ingest).warnings;
    struct str warning;
    add_name(json, "warnings");
    buf_add_char(json, '[');
    while (str_split(&rest, '\n', &warning)) {
        json_add_string(json, warning);
        buf_add_cstr(json, rest.len > 0 ? "," : "");
    }
    buf_add_char(json, ']');
}

static void add_ingest(struct buf *json, struct ingest_status ingest)
{
    add_name(json, "ingest");
    buf_add_char(json, '{');
    add_number(json, "files_total", ingest.files_total);
    add_number(json, "files_pending", ingest.files_pending);
    add_number(json, "numbers_pending", ingest.numbers_pending);
    add_number(json, "bytes_read", ingest.bytes_read);
    add_number(json, "queued_rows", ingest.queued_rows);
    add_number(json, "team_queued_rows", ingest.team_queued_rows);
    add_number(json, "skipped_lines", ingest.skipped_lines);
    add_number(json, "dropped", ingest.dropped);
    buf_add_char(json, '}');
}

static void add_store(struct buf *json, const struct store_status *store)
{
    add_text(json, "engine", store->engine);
    add_text(json, "engine_reason", store->reason);
    if (store->version[0] != '\0')
        add_text(json, "engine_version", store->version);
    add_number(json, "store_pid", store->pid);
    add_number(json, "restarts", store->restarts);
    if (store->downloaded_bytes > 0) {
        add_name(json, "download");
        buf_add_char(json, '{');
        add_number(json, "bytes", store->downloaded_bytes);
        add_number(json, "total_bytes", store->download_total_bytes);
        buf_add_char(json, '}');
    }
}

static void add_features(struct buf *json, const struct knowledge_config *knowledge)
{
    struct buf features = BUF_INIT;
    features_add_list(&features, knowledge->features);
    add_text(json, "knowledge", buf_cstr(&features));
    buf_release(&features);
}

void route_status(struct api *api, struct http_request *request)
{
    struct store_status store = store_status(api->store);
    bool is_ready = store.state == STORE_READY;
    char *address = api_address(api->config->host, api->port);
    struct buf json = BUF_INIT;
    buf_add_char(&json, '{');
    add_text(&json, "status", is_ready ? "ok" : "degraded");
    add_text(&json, "greptimedb", is_ready ? "running" : "unreachable");
    if (!is_ready)
        add_text(&json, "error", store.problem[0] ? store.problem : "the store is starting");
    add_text(&json, "dashboard", address);
    add_text(&json, "version", tma1_version);
    add_text(&json, "data_dir", api->config->data_dir);
    if (api->config->is_demo)
        buf_add_cstr(&json, ",\"demo\":true");
    add_name(&json, "checks_accounts");
    buf_add_cstr(&json, api->access.knows_owners ? "true" : "false");
    add_number(&json, "refused_callers", api->access.refusals);
    add_features(&json, &api->config->knowledge);
    add_store(&json, &store);
    add_ingest(&json, ingest_status(api->ingest));
    add_warnings(api, &json);
    buf_add_char(&json, '}');
    http_add_header(request, "Cache-Control", "no-store");
    http_reply(request, is_ready ? 200 : 503, JSON_TYPE, buf_str(&json));
    buf_release(&json);
    free(address);
}
