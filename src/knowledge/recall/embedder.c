/* Both APIs take {"model", "input": [texts]}. OpenAI's POST /embeddings answers {"data": [{"index",
 * "embedding"}]}, and Ollama's POST /api/embed {"embeddings": [vectors]} in the order asked. */
#include "embedder.h"

#include "tma1/http/client.h"
#include "tma1/http/provider.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define DIMENSIONS_MAX 16384
#define REPLY_MAX_BYTES ((size_t)16 * 1024 * 1024)
/* After a call has timed out, nobody is kept waiting for another for this long. */
#define SHUNNED_MS (30 * MS_PER_SECOND)

struct embedder {
    struct http_client *client;
    size_t calls;
    int64_t shunned_until_ms;
};

bool embedder_is_set(const struct knowledge *knowledge)
{
    return knowledge->config->embedding.provider != EMBEDDING_NONE;
}

bool embedder_is_busy(const struct knowledge *knowledge)
{
    return knowledge->embedder && knowledge->embedder->calls > 0;
}

static struct str endpoint_of(struct arena *arena, const struct embedding_config *config)
{
    struct str base = str_of(embedding_url(config));
    bool is_ollama = config->provider == EMBEDDING_OLLAMA;
    if (str_ends(base, is_ollama ? "/api/embed" : "/embeddings"))
        return arena_copy(arena, base);
    if (!is_ollama)
        return arena_printf(arena, "%s%s/embeddings", base.ptr, provider_missing_version(base));
    if (str_ends(base, "/v1") || str_ends(base, "/api"))
        base.len -= str_ends(base, "/v1") ? STR("/v1").len : STR("/api").len;
    return arena_printf(arena, "%.*s/api/embed", STR_ARG(base));
}

static bool read_vector(struct arena *arena, struct span array, struct vector *vector)
{
    struct span element;
    size_t count = 0;
    for (struct span_cursor at = span_elements(array); span_next_element(&at, &element);)
        count++;
    if (count == 0 || count > DIMENSIONS_MAX)
        return false;
    *vector = (struct vector){arena_alloc(arena, count * sizeof(float))};
    for (struct span_cursor at = span_elements(array); span_next_element(&at, &element);) {
        double value;
        if (!span_double(element, &value) || fabs(value) > FLT_MAX)
            return false;
        vector->values[vector->count++] = (float)value;
    }
    return vector_normalise(*vector);
}

static int read_vectors(struct embedding *embedding, struct span reply)
{
    bool is_ollama = embedding->provider == EMBEDDING_OLLAMA;
    struct span_cursor at = span_elements(span_get(reply, is_ollama ? "embeddings" : "data"));
    size_t count = 0;
    for (struct span entry; span_next_element(&at, &entry); count++) {
        size_t place = (size_t)span_int_or(span_get(entry, "index"), (int64_t)count);
        if (place >= embedding->count || embedding->vectors[place].count > 0 ||
            !read_vector(embedding->arena, is_ollama ? entry : span_get(entry, "embedding"),
                         &embedding->vectors[place]))
            return error_set(&embedding->failure, "entry %zu of the reply is no vector", count);
    }
    if (count < embedding->count)
        return error_set(&embedding->failure, "the reply has %zu vectors for %zu texts", count,
                         embedding->count);
    return 0;
}

static void finish(struct embedding *embedding, int rc)
{
    embedding->has_failed = rc < 0;
    if (rc < 0)
        error_wrap(&embedding->failure, "no vector from '%.100s' at %.200s", embedding->model.ptr,
                   embedding->url.ptr);
    embedding->done(embedding);
}

static void on_reply(const struct http_result *result, void *arg)
{
    struct embedding *embedding = arg;
    struct embedder *embedder = embedding->knowledge->embedder;
    bool has_timed_out = result->status == 0 && result->error.code == ETIMEDOUT;
    embedder->calls--;
    embedder->shunned_until_ms = has_timed_out ? clock_steady_ms() + SHUNNED_MS : 0;
    embedding->status = result->status;
    struct span reply;
    if (span_parse(result->body, &reply, NULL) < 0)
        reply = (struct span){0};
    if (result->status == 0)
        finish(embedding, error_set(&embedding->failure, "%s", result->error.message));
    else if (result->status != 200)
        finish(embedding,
               provider_refusal(result->status, reply, embedding->key, &embedding->failure));
    else
        finish(embedding, read_vectors(embedding, reply));
}

static void send_texts(struct embedder *embedder, struct embedding *embedding)
{
    const char *const headers[] = {
        "Content-Type: application/json",
        embedding->key.len > 0
            ? arena_printf(embedding->arena, "Authorization: Bearer %s", embedding->key.ptr).ptr
            : NULL,
        NULL,
    };
    struct writer body = {0};
    write_open(&body, NULL, '{');
    write_text(&body, "model", embedding->model);
    write_open(&body, "input", '[');
    for (size_t i = 0; i < embedding->count; i++) {
        write_text(&body, NULL, embedding->texts[i]);
        embedding->vectors[i] = (struct vector){0};
    }
    write_close(&body, ']');
    write_close(&body, '}');
    const struct http_call call = {
        .method = "POST",
        .url = embedding->url.ptr,
        .headers = headers,
        .body = buf_str(&body.text),
        .timeout_ms = embedding->timeout_ms,
        .use_proxy = !provider_is_local(embedding->url),
        .max_reply_bytes = REPLY_MAX_BYTES,
    };
    embedder->calls++;
    http_client_send(embedder->client, &call, on_reply, embedding);
    buf_release(&body.text);
}

void embedder_ask(struct knowledge *knowledge, struct embedding *embedding)
{
    const struct embedding_config *config = &knowledge->config->embedding;
    embedding->knowledge = knowledge;
    embedding->provider = config->provider;
    embedding->model = arena_copy(embedding->arena, str_of(embedding_model(config)));
    embedding->url = endpoint_of(embedding->arena, config);
    embedding->key = arena_copy(embedding->arena, str_of(config->api_key));
    embedding->status = 0;
    if (knowledge->is_closing) {
        finish(embedding, error_set(&embedding->failure, "the daemon is stopping"));
        return;
    }
    if (!knowledge->embedder) {
        knowledge->embedder = xmalloc(sizeof(*knowledge->embedder));
        *knowledge->embedder = (struct embedder){http_client_new(knowledge->loop)};
    }
    if (embedding->is_optional && clock_steady_ms() < knowledge->embedder->shunned_until_ms)
        finish(embedding, error_set(&embedding->failure, "it has just been too slow"));
    else
        send_texts(knowledge->embedder, embedding);
}

void embedder_close(struct knowledge *knowledge)
{
    if (knowledge->embedder)
        http_client_close(knowledge->embedder->client);
    free(knowledge->embedder);
    knowledge->embedder = NULL;
}
