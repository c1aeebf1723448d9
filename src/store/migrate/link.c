#include "link.h"

#include "../migrating.h"

#include <errno.h>

static char forever[] = "forever";

/* A round of the loop could otherwise wait for more after what we wanted has happened. */
static void wake(void *arg)
{
    const struct link *link = arg;
    uv_stop(link->loop);
}

enum engine link_engine(const struct link *link)
{
    enum engine engine = link->config.engine;
    engine_parse(str_of(store_status(link->store).engine), &engine);
    return engine;
}

static const char *name_of(const struct link *link)
{
    return link_engine(link) == ENGINE_GREPTIME ? "GreptimeDB" : "the built-in store";
}

static int wait_until_ready(struct link *link, struct error *err)
{
    for (;;) {
        struct store_status status = store_status(link->store);
        if (status.state == STORE_READY)
            return 0;
        if (status.state != STORE_STARTING)
            return error_set(err, "cannot start %s: %s", name_of(link), status.problem);
        if (link->hooks && status.downloaded_bytes > 0)
            link->hooks->downloading(status.downloaded_bytes, status.download_total_bytes,
                                     link->hooks->arg);
        uv_run(link->loop, UV_RUN_ONCE);
    }
}

int link_open(struct link *link, const struct config *config, enum engine engine, struct error *err)
{
    link->config = *config;
    link->config.engine = engine;
    link->config.temporary = true;
    link->config.store_port = 0;
    link->config.greptime.grpc_port = 0;
    link->config.greptime.mysql_port = 0;
    /* Rows that expired meanwhile would spoil the counts. The next daemon sets its own again. */
    link->config.data_ttl = forever;
    link->config.data_ttl_ms = 0;
    link->store = store_start_migrating(link->loop, &link->config, wake, link, err);
    return link->store ? wait_until_ready(link, err) : -1;
}

int link_open_own(struct link *link, const struct config *config, struct error *err)
{
    link->config = *config;
    link->store = store_start(link->loop, &link->config, wake, link, err);
    return link->store ? wait_until_ready(link, err) : -1;
}

void link_close(struct link *link)
{
    if (link->store)
        store_stop(link->store, NULL, NULL);
    link->store = NULL;
    buf_release(&link->reply);
}

static void on_answered(const struct store_reply *reply, void *arg)
{
    struct link *link = arg;
    link->is_answered = true;
    link->verdict = reply->verdict;
    link->code = reply->code;
    buf_add_str(&link->reply, reply->body);
    error_set(&link->failure, "%s", reply->error);
    wake(link);
}

int link_run(struct link *link, struct buf *sql, struct error *err)
{
    link->is_answered = false;
    link->code = 0;
    buf_clear(&link->reply);
    int rc = wait_until_ready(link, err);
    /* To a read, a missing table is only an answer, and no cause for repairs. */
    bool is_read = str_starts(buf_str(sql), "SELECT") || str_starts(buf_str(sql), "DESCRIBE");
    if (rc == 0 && is_read)
        store_read(link->store, buf_str(sql), on_answered, link);
    else if (rc == 0)
        store_write(link->store, buf_str(sql), on_answered, link);
    buf_release(sql);
    if (rc < 0)
        return -1;
    while (!link->is_answered)
        uv_run(link->loop, UV_RUN_ONCE);
    if (link->verdict == STORE_DONE)
        return 0;
    return error_set_code(err, link->verdict == STORE_RETRY ? EAGAIN : 0, "%s failed: %s",
                          name_of(link), link->failure.message);
}
