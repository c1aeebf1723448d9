#include "tma1/http/provider.h"

#include "tma1/base/text.h"

#define CAUSE_MAX_BYTES 400

/* What follows the scheme. */
static struct str place_of(struct str url)
{
    (void)str_after(url, "://", &url);
    return url;
}

bool provider_is_local(struct str url)
{
    static const char *const local[] = {"localhost:", "localhost/", "127.", "[::1]", NULL};
    return str_starts_any(place_of(url), local);
}

const char *provider_missing_version(struct str base_url)
{
    return str_contains(place_of(base_url), "/") ? "" : "/v1";
}

int provider_refusal(int status, struct span reply, struct str key, struct error *err)
{
    struct arena arena = {0};
    struct span error = span_get(reply, "error");
    struct span message = span_type(error) == SPAN_STRING ? error : span_get(error, "message");
    struct str rest = span_text(&arena, message);
    const char *secret = arena_copy(&arena, key).ptr;
    struct buf cause = BUF_INIT;
    for (struct str after; key.len > 0 && str_after(rest, secret, &after); rest = after)
        buf_printf(&cause, "%.*s***", (int)(rest.len - after.len - key.len), rest.ptr);
    buf_add_str(&cause, rest);
    struct str shown = text_cut(buf_str(&cause), CAUSE_MAX_BYTES);
    error_set(err, "HTTP %d%s%.*s", status, shown.len > 0 ? ": " : "", STR_ARG(shown));
    buf_release(&cause);
    arena_release(&arena);
    return -1;
}
