#include "progress.h"

#include "tma1/base/clock.h"
#include "tma1/base/json.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/client.h"

#include <stdlib.h>

#define INTERVAL_NS (300 * NS_PER_MS)

struct progress {
    char *status_url;
    const char *token;
    bool numbers_only;
    bool has_shown;
    uv_thread_t thread;
    uv_mutex_t lock;
    uv_cond_t stopped;
    bool is_stopped;
};

static void show(struct progress *progress)
{
    struct buf reply = BUF_INIT;
    struct error err;
    struct span status;
    const struct http_call call = {
        .url = progress->status_url, .timeout_ms = MS_PER_SECOND, .bearer = progress->token};
    if (http_fetch(&call, &reply, &err) > 0 && span_parse(buf_str(&reply), &status, NULL) == 0) {
        struct span ingest = span_get(status, "ingest");
        long long total = span_int_or(span_get(ingest, "files_total"), 0);
        long long numbers = span_int_or(span_get(ingest, "numbers_pending"), 0);
        bool is_on_numbers = progress->numbers_only || numbers > 0;
        long long done =
            total - (is_on_numbers ? numbers : span_int_or(span_get(ingest, "files_pending"), 0));
        struct buf line = BUF_INIT;
        if (span_is(span_get(status, "status"), "ok"))
            buf_printf(&line, "Reading %s: %lld of %lld files", is_on_numbers ? "usage" : "text",
                       done < 0 ? 0 : done, total);
        else
            buf_add_cstr(&line, "Waiting for the store");
        terminal_replace_line(buf_str(&line));
        buf_release(&line);
        progress->has_shown = true;
    }
    buf_release(&reply);
}

static void run(void *arg)
{
    struct progress *progress = arg;
    uv_mutex_lock(&progress->lock);
    while (!progress->is_stopped) {
        if (uv_cond_timedwait(&progress->stopped, &progress->lock, INTERVAL_NS) == UV_ETIMEDOUT)
            show(progress);
    }
    uv_mutex_unlock(&progress->lock);
}

struct progress *progress_start(const char *daemon_url, const char *token, bool numbers_only)
{
    if (!terminal_shows_progress())
        return NULL;
    struct progress *progress = xcalloc(1, sizeof(*progress));
    progress->status_url = xasprintf("%s/status", daemon_url);
    progress->token = token;
    progress->numbers_only = numbers_only;
    if (uv_mutex_init(&progress->lock) || uv_cond_init(&progress->stopped) ||
        uv_thread_create(&progress->thread, run, progress))
        abort();
    return progress;
}

void progress_stop(struct progress *progress)
{
    if (!progress)
        return;
    uv_mutex_lock(&progress->lock);
    progress->is_stopped = true;
    uv_cond_signal(&progress->stopped);
    uv_mutex_unlock(&progress->lock);
    uv_thread_join(&progress->thread);
    if (progress->has_shown)
        terminal_replace_line(STR_EMPTY);
    uv_cond_destroy(&progress->stopped);
    uv_mutex_destroy(&progress->lock);
    free(progress->status_url);
    free(progress);
}
