/* /api/prices: listing, setting, unsetting and importing. The daemon never fetches a table. */
#include "slow_reply.h"

#include "tma1/http/form.h"
#include "tma1/reports/price_report.h"

#include <errno.h>
#include <stdlib.h>

enum change {
    CHANGE_SET,
    CHANGE_UNSET,
    CHANGE_IMPORT,
    CHANGE_UNIMPORT,
};

struct errand {
    const char *path;
    struct price_report report;

    enum change change;
    struct str body;
    struct price_import import;
    bool failed;
    struct error failure;
};

static struct slow_reply *begin(struct api *api, struct http_request *request)
{
    struct slow_reply *reply = slow_reply_new(api, request, NULL);
    struct errand *errand = arena_alloc(&reply->arena, sizeof(*errand));
    char *path = config_path(api->config, PRICES_FILE);
    *errand = (struct errand){arena_copy(&reply->arena, str_of(path)).ptr};
    free(path);
    reply->context = errand;
    return reply;
}

static void write_list(struct slow_reply *reply)
{
    struct errand *errand = reply->context;
    struct prices *prices = prices_load(errand->path, &errand->failure);
    errand->failed = !prices;
    if (!prices)
        return;
    errand->report.used = reply->bodies[0];
    errand->report.unpriced = reply->bodies[1];
    write_open(&reply->out, NULL, '{');
    price_report_write(&reply->out, &errand->report, prices);
    write_text(&reply->out, "file", str_of(errand->path));
    write_close(&reply->out, '}');
    prices_free(prices);
}

static void answer_list(struct slow_reply *reply)
{
    struct errand *errand = reply->context;
    if (errand->failed)
        slow_reply_fail(reply, 500, &errand->failure);
    else
        slow_reply_send(reply);
}

static void was_read(struct slow_reply *reply)
{
    slow_reply_work(reply, write_list, answer_list);
}

static void route_list(struct api *api, struct http_request *request)
{
    struct slow_reply *reply = begin(api, request);
    struct errand *errand = reply->context;
    struct str form = str_of(request->query), host, user;
    errand->report.search = form_text(&reply->arena, form, "search");
    errand->report.model = form_text(&reply->arena, form, "model");
    errand->report.wants_all = form_int(form, "all", 0, 0, 1);
    ingest_owner(api->ingest, &host, &user);
    SQL_RENDER(&reply->statements[0], "reports/prices#used", SQL_ARG_TEXT("host", host),
               SQL_ARG_TEXT("user", user));
    SQL_RENDER(&reply->statements[1], "reports/prices#unpriced", SQL_ARG_TEXT("host", host),
               SQL_ARG_TEXT("user", user));
    slow_reply_read(reply, was_read);
}

static int edit_own(struct errand *errand, struct arena *arena, struct error *err)
{
    bool is_setting = errand->change == CHANGE_SET;
    struct span object = {errand->body.ptr, errand->body.len};
    struct price_edit edit;
    if (price_edit_read(&edit, object, is_setting, arena, err) == 0)
        return (is_setting ? prices_set : prices_unset)(errand->path, &edit, err);
    err->code = EINVAL;
    return -1;
}

static void change_files(struct slow_reply *reply)
{
    struct errand *errand = reply->context;
    struct error *err = &errand->failure;
    if (errand->change == CHANGE_IMPORT)
        errand->failed = prices_import(errand->path, &errand->import, err) < 0;
    else if (errand->change == CHANGE_UNIMPORT)
        errand->failed = prices_unimport(errand->path, err) < 0;
    else
        errand->failed = edit_own(errand, &reply->arena, err) < 0;
}

static int status_of(const struct error *failure)
{
    if (failure->code == ENOENT)
        return 404;
    return failure->code == EINVAL ? 400 : 500;
}

static void answer_change(struct slow_reply *reply)
{
    struct errand *errand = reply->context;
    struct writer *out = &reply->out;
    if (errand->failed) {
        slow_reply_fail(reply, status_of(&errand->failure), &errand->failure);
        return;
    }
    write_open(out, NULL, '{');
    write_text(out, "status", STR("ok"));
    if (errand->change == CHANGE_IMPORT) {
        write_int(out, "models", errand->import.models);
        write_int(out, "skipped", errand->import.skipped);
    }
    write_close(out, '}');
    reply_when_stored(reply->api, reply->request, out);
    slow_reply_free(reply);
}

static void start_change(struct api *api, struct http_request *request, enum change change)
{
    struct span object = {0};
    if (change <= CHANGE_UNSET && !read_json_body(request, &object))
        return;
    struct slow_reply *reply = begin(api, request);
    struct errand *errand = reply->context;
    errand->change = change;
    errand->body = span_source(object);
    errand->import.table = buf_str(&request->body);
    errand->import.source = form_text(&reply->arena, str_of(request->query), "source");
    slow_reply_work(reply, change_files, answer_change);
}

static void route_set(struct api *api, struct http_request *request)
{
    start_change(api, request, CHANGE_SET);
}

static void route_unset(struct api *api, struct http_request *request)
{
    start_change(api, request, CHANGE_UNSET);
}

static void route_import(struct api *api, struct http_request *request)
{
    start_change(api, request, CHANGE_IMPORT);
}

static void route_unimport(struct api *api, struct http_request *request)
{
    start_change(api, request, CHANGE_UNIMPORT);
}

const struct route price_routes[] = {
    {"/api/prices", "GET", route_list},
    {"/api/prices", "POST", route_set},
    {"/api/prices/unset", "POST", route_unset},
    {"/api/prices/import", "POST", route_import},
    {"/api/prices/import/unset", "POST", route_unimport},
    {NULL},
};
