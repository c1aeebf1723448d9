#include "download.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RELEASES "https://github.com/GreptimeTeam/greptimedb/releases/download"
/* Short, since a machine that cannot reach the releases waits this long for its first store. */
#define SMALL_FILE_TIMEOUT_MS (8 * MS_PER_SECOND)
#define SMALL_FILE_MAX_BYTES ((size_t)1024 * 1024)
#define STALL_MS (30 * MS_PER_SECOND)
#define REPORT_INTERVAL_MS (2 * MS_PER_SECOND)
#define ARCHIVE_MAX_BYTES (INT64_C(2) << 30)

#if defined(__APPLE__)
#define SYSTEM "darwin"
#else
#define SYSTEM "linux"
#endif
#if defined(__x86_64__)
#define PROCESSOR "amd64"
#elif defined(__aarch64__)
#define PROCESSOR "arm64"
#else
#define PROCESSOR "unsupported"
#endif

static const char *releases(const struct download *download)
{
    const char *mirror = download->config->greptime.mirror;
    return mirror ? mirror : RELEASES;
}

static char *asset_url(const struct download *download, const char *extension)
{
    return xasprintf("%s/%s/greptime-" SYSTEM "-" PROCESSOR "-%s.%s", releases(download),
                     download->tag, download->tag, extension);
}

/* Frees `url`. */
static void get(struct download *download, char *url, struct http_call call, http_done done)
{
    call.url = url;
    call.use_proxy = true;
    call.ca_file = download->config->greptime.ca_file;
    call.max_reply_bytes = SMALL_FILE_MAX_BYTES;
    http_client_send(download->http, &call, done, download);
    free(url);
}

static void fail_with(struct download *download, const char *what, const struct http_result *result)
{
    struct error err;
    int status = result->status;
    bool may_pass = status == 408 || status == 429 || status >= 500;
    if (status == 0)
        error_set_code(&err, EAGAIN, "cannot fetch %s: %s", what, result->error.message);
    else if (status == 404)
        error_set(&err, "%s is missing (HTTP status 404)", what);
    else
        error_set_code(&err, may_pass ? EAGAIN : 0, "cannot fetch %s: HTTP status %d", what,
                       status);
    download->done(download, &err);
}

static void report_progress(struct download *download)
{
    int64_t now = clock_steady_ms();
    if (download->body_began && now - download->reported_ms < REPORT_INTERVAL_MS)
        return;
    download->reported_ms = now;
    log_info("downloading GreptimeDB", LOG_TEXT("version", download->tag),
             LOG_INT("received_bytes", download->received),
             LOG_INT("total_bytes", download->total));
}

static int store_piece(struct download *download, const struct http_piece *piece, struct error *err)
{
    if (!download->body_began) {
        /* A server that cannot resume sends everything again. */
        if (piece->status == 200 && download->received > 0) {
            if (ftruncate(download->fd, 0) < 0)
                return error_errno(err, "cannot write '%s'", download->path);
            download->received = 0;
            download->resumed = false;
        }
        download->total = piece->body_length < 0 ? 0 : download->received + piece->body_length;
    }
    download->received += (int64_t)piece->bytes.len;
    if (download->received > ARCHIVE_MAX_BYTES || download->total > ARCHIVE_MAX_BYTES)
        return error_set(err, "the archive is larger than 2 GiB");
    if (fs_write_all(download->fd, piece->bytes) < 0)
        return error_errno(err, "cannot write '%s'", download->path);
    report_progress(download);
    download->body_began = true;
    return 0;
}

static bool on_piece(const struct http_piece *piece, void *arg)
{
    struct download *download = arg;
    return store_piece(download, piece, &download->write_error) == 0;
}

static void on_archive(const struct http_result *result, void *arg)
{
    struct download *download = arg;
    close(download->fd);
    download->active = false;
    if (download->write_error.message[0]) {
        unlink(download->path);
        download->done(download, &download->write_error);
    } else if (result->status == 200 || result->status == 206 || result->status == 416) {
        download->done(download, NULL); /* after 416 nothing was left to fetch */
    } else {
        fail_with(download, "the archive", result);
    }
}

static void fetch_archive(struct download *download)
{
    download->write_error = (struct error){0};
    download->fd =
        open(download->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (download->fd < 0) {
        error_errno(&download->write_error, "cannot create '%s'", download->path);
        download->done(download, &download->write_error);
        return;
    }
    download->received = lseek(download->fd, 0, SEEK_END);
    download->resumed = download->received > 0;
    download->body_began = false;
    download->active = true;
    char range[64];
    (void)snprintf(range, sizeof(range), "Range: bytes=%" PRId64 "-", download->received);
    const char *headers[] = {download->resumed ? range : NULL, NULL};
    struct http_call call = {
        .headers = headers,
        .follow_redirects = true,
        .stall_ms = STALL_MS,
        .receive = on_piece,
        .receive_arg = download,
    };
    get(download, asset_url(download, "tar.gz"), call, on_archive);
}

static void on_checksum(const struct http_result *result, void *arg)
{
    struct download *download = arg;
    if (result->status != 200) {
        fail_with(download, "the checksum file", result);
        return;
    }
    char *text = str_dup(str_trim(result->body));
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    bool valid = digits == SHA256_TEXT_SIZE - 1;
    if (valid)
        str_copy(download->sha256, sizeof(download->sha256), (struct str){text, digits});
    free(text);
    if (valid)
        fetch_archive(download);
    else
        download->done(download, &(struct error){0, "the checksum file holds no SHA-256"});
}

static void fetch_checksum(struct download *download)
{
    struct http_call call = {.follow_redirects = true, .timeout_ms = SMALL_FILE_TIMEOUT_MS};
    get(download, asset_url(download, "sha256sum"), call, on_checksum);
}

static void on_latest(const struct http_result *result, void *arg)
{
    struct download *download = arg;
    struct str tag = path_base(str_of(result->location));
    if (!version_is_valid(tag)) {
        fail_with(download, "the name of the latest release", result);
        return;
    }
    str_copy(download->tag, sizeof(download->tag), tag);
    fetch_checksum(download);
}

/* `…/releases/latest`, beside `…/releases/download`, redirects to the release's page. */
static void fetch_latest(struct download *download)
{
    struct str base = str_of(releases(download));
    if (str_ends(base, "/download"))
        base = path_parent(base);
    get(download, xasprintf("%.*s/latest", STR_ARG(base)),
        (struct http_call){.timeout_ms = SMALL_FILE_TIMEOUT_MS}, on_latest);
}

void download_start(struct download *download)
{
    const char *wanted = download->config->greptime.version;
    if (strcmp(wanted, "latest") != 0)
        str_copy(download->tag, sizeof(download->tag), str_of(wanted));
    if (!download->tag[0])
        fetch_latest(download);
    else if (!download->sha256[0])
        fetch_checksum(download);
    else
        fetch_archive(download);
}
