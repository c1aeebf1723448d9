/* POST /api/hooks and its event stream. Whatever is wrong, a hook gets its 200. */
#include "budget_hook.h"

#include "tma1/agents/agent.h"
#include "tma1/base/clock.h"
#include "tma1/base/log.h"
#include "tma1/base/mask.h"
#include "tma1/http/form.h"
#include "tma1/ingest/own_row.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FILE_CHANGE_REPEAT_MS MS_PER_SECOND
#define FILE_CHANGES_REMEMBERED 4096
#define TRAFFIC_EVENTS_MAX 64
#define NOTICE_DELIVERY_MS 10

static void log_traffic(uv_timer_t *timer)
{
    struct api *api = timer->data;
    struct log_field fields[TRAFFIC_EVENTS_MAX + 2] = {{0}};
    struct str name;
    const int64_t *count;
    for (size_t at = 0, i = 0; (count = map_next(&api->traffic, &at, &name)); i++)
        fields[i] = LOG_INT(name.ptr, *count);
    log_write(LOG_LEVEL_INFO, "hooks in the last minute", fields);
    map_release(&api->traffic, free);
}

static void count_traffic(struct api *api, struct str event)
{
    static const char *const taken[] = {"time", "level", "msg", NULL};
    if (api->traffic.count == 0)
        uv_timer_start(&api->traffic_timer, log_traffic, MS_PER_MINUTE, 0);
    bool has_room = api->traffic.count < TRAFFIC_EVENTS_MAX || map_get(&api->traffic, event);
    bool is_usable = has_room && envelope_is_word(event) && !str_is_any(event, taken);
    int64_t *count =
        map_get_or_add(&api->traffic, is_usable ? event : STR("other"), sizeof(*count));
    ++*count;
}

static bool repeats_file_change(struct api *api, struct span payload)
{
    struct hash key = {0};
    hash_add(&key, span_raw(span_get(payload, "session_id")));
    hash_add(&key, span_raw(span_get(payload, "file_path")));
    if (api->file_changes.count >= FILE_CHANGES_REMEMBERED)
        map_release(&api->file_changes, free);
    int64_t *last_ms = map_get_or_add(&api->file_changes, STR_BYTES_OF(key), sizeof(*last_ms));
    int64_t now_ms = clock_steady_ms();
    if (*last_ms != 0 && now_ms - *last_ms < FILE_CHANGE_REPEAT_MS)
        return true;
    *last_ms = now_ms;
    return false;
}

/* The posted object on one line, with the corrected event name. */
static void broadcast(struct api *api, struct span payload, struct span event_name)
{
    struct buf line = BUF_INIT;
    struct span name, value;
    for (struct span_cursor at = span_members(payload); span_next_member(&at, &name, &value);) {
        buf_add_char(&line, line.len == 0 ? '{' : ',');
        span_add_compact(&line, name, SIZE_MAX);
        buf_add_char(&line, ':');
        span_add_compact(&line, span_is(name, "hook_event_name") ? event_name : value, SIZE_MAX);
    }
    buf_add_char(&line, '}');
    struct buf session = BUF_INIT;
    span_add_text(&session, span_get(payload, "session_id"), ID_MAX);
    stream_hub_send(api->stream, buf_str(&session), buf_str(&line));
    buf_release(&session);
    buf_release(&line);
}

static struct str source_of(const struct http_request *request, struct buf *given)
{
    form_get(str_of(request->query), "source", given);
    if (given->len == 0 || str_is(buf_str(given), "claude-code"))
        return STR("claude_code");
    bool is_name =
        envelope_is_word(buf_str(given)) && !str_starts(buf_str(given), OWN_SOURCE_PREFIX);
    return is_name ? buf_str(given) : STR("unknown");
}

static int64_t time_of(const struct http_request *request)
{
    int64_t now_ms = clock_now_ms();
    int64_t sent_ms;
    bool is_given = str_to_int(str_of(http_header(request, HOOK_TIME_HEADER)), &sent_ms);
    return is_given && sent_ms > 0 && sent_ms < now_ms + MS_PER_DAY ? sent_ms : now_ms;
}

/* A hook that waits for its answer. */
struct hook_call {
    struct api *api;
    struct http_request *request;
    struct envelope envelope;
    struct buf source;
    char minted_id[ENVELOPE_ID_SIZE];
    bool is_kept;
    bool blocks;
    uint64_t arrived_ns;
    int64_t heard_until_ms; /* on the steady clock */
    struct buf stop;        /* why a hard budget stops the agent */
};

static void reply(struct http_request *request, struct span payload, struct hook_answer answer)
{
    static const char *const plain_events[] = {"SessionStart", "UserPromptSubmit", "PreCompact",
                                               NULL};
    struct buf envelope = BUF_INIT;
    form_get(str_of(request->query), "envelope", &envelope);
    /* The name as it was sent: an agent drops an answer that gives another. */
    struct span event =
        answer.text.len > 0 ? span_get(payload, "hook_event_name") : (struct span){0};
    bool is_codex = str_is(buf_str(&envelope), "codex") && span_given(payload);
    bool is_plain =
        !is_codex && (answer.text.len == 0 || str_is_any(span_raw(event), plain_events));
    struct writer out = {0};
    write_open(&out, NULL, '{');
    if (answer.text.len > 0 && answer.blocks) {
        write_text(&out, "decision", STR("block"));
        write_text(&out, "reason", answer.text);
    } else if (answer.text.len > 0) {
        write_open(&out, "hookSpecificOutput", '{');
        write_span(&out, "hookEventName", event);
        write_text(&out, "additionalContext", answer.text);
        write_close(&out, '}');
    }
    write_close(&out, '}');
    http_reply(request, 200, is_codex ? JSON_TYPE "; charset=utf-8" : "text/plain; charset=utf-8",
               is_plain ? answer.text : buf_str(&out.text));
    buf_release(&out.text);
    buf_release(&envelope);
}

/* The same id and time again make the same row, now with the answer. */
static void keep_answer(struct hook_call *call, struct str text)
{
    struct buf body = BUF_INIT;
    buf_add_cstr(&body, "{\"" HOOK_INJECTED_MEMBER "\":");
    json_add_string(&body, text);
    buf_add_char(&body, ',');
    buf_add_str(&body, str_skip(call->envelope.body, 1));
    struct envelope answered = call->envelope;
    answered.body = buf_str(&body);
    if (call->is_kept && body.len <= HOOK_BODY_MAX)
        (void)ingest_hook(call->api->ingest, &answered, NULL);
    buf_release(&body);
}

static void add_timing(const struct hook_call *call)
{
    uint64_t elapsed_us = (uv_hrtime() - call->arrived_ns) / 1000;
    char timing[48];
    (void)snprintf(timing, sizeof(timing), "hook;dur=%" PRIu64 ".%03" PRIu64, elapsed_us / 1000,
                   elapsed_us % 1000);
    http_add_header(call->request, "Server-Timing", timing);
}

static void on_answered(struct str said, void *arg)
{
    struct hook_call *call = arg;
    struct hook_answer answer = {said, call->blocks};
    struct span payload = {call->envelope.body.ptr, call->envelope.body.len};
    struct buf text = BUF_INIT;
    buf_add_str(&text, answer.text);
    if (call->stop.len == 0 && clock_steady_ms() + NOTICE_DELIVERY_MS < call->heard_until_ms)
        budget_hook_add_notices(&text, call->api, &call->envelope);
    bool stops = call->stop.len > 0 && budget_hook_can_stop(&call->envelope);
    answer.text = buf_str(stops ? &call->stop : &text);
    if (answer.text.len > 0) {
        keep_answer(call, answer.text);
        char *name = xasprintf("%.*s_injected", STR_ARG(span_raw(hook_event_name(payload))));
        count_traffic(call->api, str_of(name));
        free(name);
    }
    add_timing(call);
    if (stops)
        budget_hook_reply_stop(call->request, &call->envelope, answer.text);
    else
        reply(call->request, payload, answer);
    buf_release(&text);
    buf_release(&call->stop);
    buf_release(&call->source);
    free(call);
}

static void on_perceived(struct hook_answer answer, void *arg)
{
    struct hook_call *call = arg;
    call->blocks = answer.blocks;
    int64_t patience_ms = call->stop.len > 0 ? 0 : call->heard_until_ms - clock_steady_ms();
    knowledge_hook(call->api->knowledge, &call->envelope, answer.text, patience_ms, on_answered,
                   call);
}

static void take_hook(struct api *api, struct http_request *request, struct span payload,
                      struct span event_name, uint64_t arrived_ns)
{
    mask_json(request->body.data, request->body.len);
    struct hook_call *call = xmalloc(sizeof(*call));
    *call = (struct hook_call){api, request, .arrived_ns = arrived_ns};
    struct envelope *hook = &call->envelope;
    *hook = (struct envelope){str_of(http_header(request, HOOK_ID_HEADER)),
                              source_of(request, &call->source), time_of(request),
                              span_source(payload)};
    bool sender_spools = envelope_is_word(hook->id);
    if (!sender_spools) {
        envelope_mint_id(call->minted_id);
        hook->id = str_of(call->minted_id);
    }
    struct error err;
    call->is_kept = ingest_hook(api->ingest, hook, &err) == 0;
    if (call->is_kept)
        http_add_header(request, HOOK_REPLY_HEADER, HOOK_REPLY_VALUE);
    else if (!sender_spools)
        ingest_drop_hook(api->ingest, err.message);
    count_traffic(api, span_raw(event_name));
    if (stream_hub_has_readers(api->stream))
        broadcast(api, payload, event_name);
    /* tma1-hook prints no answer that it has to spool for, or that comes too late. */
    int64_t patience_ms = HOOK_WAIT_MS;
    if (sender_spools)
        patience_ms = call->is_kept ? HOOK_WAIT_MS - (clock_now_ms() - hook->time_ms) : 0;
    call->heard_until_ms = clock_steady_ms() + patience_ms;
    budget_hook_add_stop(&call->stop, api, hook);
    if (call->stop.len > 0)
        patience_ms = 0; /* so that no finding is used up */
    perception_hook(api->perception, hook, patience_ms, on_perceived, call);
}

void route_hook(struct api *api, struct http_request *request)
{
    uint64_t arrived_ns = uv_hrtime();
    if (request->body_too_large)
        ingest_drop_hook(api->ingest, "its body is larger than the limit");
    if (str_of(http_header(request, HOOK_LOST_HEADER)).len > 0)
        ingest_drop_hook(api->ingest, "tma1-hook could neither hand it over nor spool it");
    struct span payload;
    struct error err;
    if (span_parse(buf_str(&request->body), &payload, &err) < 0 && err.code == ERANGE)
        ingest_drop_hook(api->ingest, "its body is nested more deeply than the limit");
    struct span event_name = hook_event_name(payload);
    if (!span_given(event_name) ||
        (span_is(event_name, "FileChanged") && repeats_file_change(api, payload))) {
        http_add_header(request, HOOK_REPLY_HEADER, HOOK_REPLY_VALUE);
        reply(request, span_given(event_name) ? payload : (struct span){0},
              (struct hook_answer){0});
    } else {
        take_hook(api, request, payload, event_name, arrived_ns);
    }
}

void route_stream(struct api *api, struct http_request *request)
{
    struct buf session = BUF_INIT;
    form_get(str_of(request->query), "session_id", &session);
    stream_hub_join(api->stream, request, buf_str(&session));
    buf_release(&session);
}
