#include "tma1/cli/remote.h"

#include "lock.h"
#include "progress.h"

#include "tma1/base/json.h"
#include "tma1/cli/daemon.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/client.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define REQUEST_TIMEOUT_MS 60000
#define THREAD_STACK_BYTES ((size_t)8 * 1024 * 1024)

struct remote {
    struct config config;
    char *url;
    char token[TOKEN_SIZE];

    /* Of a temporary daemon. */
    int lock;
    struct daemon *daemon;
    uv_thread_t thread;
};

static void run_temporary(void *daemon)
{
    /* Its failure has already been the answer to a request. */
    (void)daemon_run(daemon, NULL);
}

static int start_temporary(struct remote *remote, struct error *err)
{
    struct config *config = &remote->config;
    free(config->host);
    config->host = xstrdup("127.0.0.1");
    config->port = 0;
    config->store_port = 0;
    config->temporary = true;
    log_open(STDERR_FILENO, config->log_level == LOG_LEVEL_DEBUG ? LOG_LEVEL_DEBUG : LOG_LEVEL_OFF);
    if (config_follow_last_run(config, err) < 0)
        return -1;
    remote->daemon = daemon_start(config, err);
    if (!remote->daemon)
        return -1;
    remote->url = xstrdup(daemon_url(remote->daemon));
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, THREAD_STACK_BYTES};
    if (uv_thread_create_ex(&remote->thread, &options, run_temporary, remote->daemon) != 0)
        abort();
    return 0;
}

static int connect_remote(struct remote *remote, enum remote_mode mode, struct error *err)
{
    struct lock_holder holder;
    if (!lock_find_daemon(&remote->config, &holder)) {
        if (mode == REMOTE_RUNNING_ONLY)
            return error_set_code(
                err, ESRCH,
                "no daemon is running on '%s'; start one with 'tma1', or 'tma1 service start'",
                remote->config.data_dir);
        remote->lock = lock_take(&remote->config, &holder, err);
        if (remote->lock >= 0)
            return start_temporary(remote, err);
        if (err->code != EBUSY)
            return -1;
    }
    remote->url = xstrdup(holder.url);
    str_copy(remote->token, sizeof(remote->token), str_of(holder.token));
    return 0;
}

struct remote *remote_open(enum remote_mode mode, struct error *err)
{
    struct remote *remote = xcalloc(1, sizeof(*remote));
    remote->lock = -1;
    if (config_load(&remote->config, true, err) < 0) {
        free(remote);
        return NULL;
    }
    if (connect_remote(remote, mode, err) == 0)
        return remote;
    remote_close(remote);
    return NULL;
}

void remote_close(struct remote *remote)
{
    if (!remote)
        return;
    if (remote->daemon) {
        daemon_request_stop(remote->daemon);
        uv_thread_join(&remote->thread);
        daemon_free(remote->daemon);
    }
    if (remote->lock >= 0)
        close(remote->lock);
    config_release(&remote->config);
    free(remote->url);
    free(remote);
}

static int fail_with_reply(int status, struct str reply, struct error *err)
{
    struct span json;
    (void)span_parse(reply, &json, NULL);
    struct buf message = BUF_INIT;
    span_add_text(&message, span_get(json, "error"), sizeof(err->message));
    if (message.len > 0)
        error_set(err, "%s", message.data);
    else
        error_set(err, "the daemon answered with status %d", status);
    buf_release(&message);
    return -1;
}

static int call(struct remote *remote, struct http_call request, const char *target,
                struct buf *reply, struct error *err)
{
    char *url = xasprintf("%s%s", remote->url, target);
    request.url = url;
    request.bearer = remote->token;
    size_t start = reply->len;
    int status = http_fetch(&request, reply, err);
    free(url);
    if (status < 0)
        return error_wrap(err, "no answer from the daemon at %s", remote->url);
    return status == 200 ? 0 : fail_with_reply(status, str_skip(buf_str(reply), start), err);
}

int remote_get(struct remote *remote, const char *target, struct buf *reply, struct error *err)
{
    return call(remote, (struct http_call){.timeout_ms = REQUEST_TIMEOUT_MS}, target, reply, err);
}

static struct http_call post_of(struct str json)
{
    static const char *const headers[] = {"Content-Type: application/json", NULL};
    return (struct http_call){.method = "POST", .headers = headers, .body = json};
}

int remote_post(struct remote *remote, const char *target, struct str json, struct buf *reply,
                struct error *err)
{
    struct http_call request = post_of(json);
    request.timeout_ms = REQUEST_TIMEOUT_MS;
    return call(remote, request, target, reply, err);
}

int remote_post_and_wait(struct remote *remote, const char *target, struct str json,
                         struct buf *reply, struct error *err)
{
    return call(remote, post_of(json), target, reply, err);
}

void remote_print_warnings(struct str reply)
{
    struct span json, warning;
    (void)span_parse(reply, &json, NULL);
    struct span_cursor warnings = span_elements(span_get(json, "warnings"));
    while (span_next_element(&warnings, &warning)) {
        struct buf text = BUF_INIT;
        span_add_text(&text, warning, SIZE_MAX);
        terminal_complain("warning", buf_str(&text));
        buf_release(&text);
    }
}

int remote_sync(struct remote *remote, bool numbers_only, struct error *err)
{
    struct progress *progress = progress_start(remote->url, remote->token, numbers_only);
    struct buf reply = BUF_INIT;
    int rc = call(remote, (struct http_call){.method = "POST"},
                  numbers_only ? "/api/sync?scope=numbers" : "/api/sync", &reply, err);
    progress_stop(progress);
    remote_print_warnings(buf_str(&reply));
    buf_release(&reply);
    return rc;
}

int remote_ask(const char *path, struct str form, struct buf *reply, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    if (!remote)
        return -1;
    char *target = xasprintf("%s?%.*s", path, STR_ARG(form));
    int rc = remote_sync(remote, false, err);
    if (rc == 0)
        rc = remote_get(remote, target, reply, err);
    free(target);
    remote_close(remote);
    return rc;
}
