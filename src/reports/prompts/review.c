/* One call to Anthropic's Messages or OpenAI's Chat Completions. */
#include "tma1/reports/review.h"

#include "tma1/base/text.h"
#include "tma1/http/provider.h"

#include <stdlib.h>

#define REPLY_MAX_BYTES ((size_t)1024 * 1024)

struct review {
    const struct review_kind *kind;
    struct review_question question;
    enum llm_provider provider;
    struct str key, model, url;
    struct arena arena;
    review_done done;
    void *arg;
};

static void review_free(struct review *review)
{
    buf_release(&review->question.instructions);
    buf_release(&review->question.material.text);
    arena_release(&review->arena);
    free(review);
}

/* Anthropic's clients add /v1 to a base address and OpenAI's do not, so people write both. */
static struct str endpoint_of(struct arena *arena, const struct llm_config *llm)
{
    const char *base = llm_base_url(llm);
    if (llm->provider == LLM_ANTHROPIC)
        return arena_printf(arena, "%s%s/messages", base,
                            str_ends(str_of(base), "/v1") ? "" : "/v1");
    return arena_printf(arena, "%s%s/chat/completions", base,
                        provider_missing_version(str_of(base)));
}

static void write_message(struct writer *out, const char *role, const struct buf *content)
{
    write_open(out, NULL, '{');
    write_text(out, "role", str_of(role));
    write_text(out, "content", buf_str(content));
    write_close(out, '}');
}

static void write_request(struct writer *out, const struct review *review)
{
    bool is_anthropic = review->provider == LLM_ANTHROPIC;
    write_open(out, NULL, '{');
    write_text(out, "model", review->model);
    write_int(out, is_anthropic ? "max_tokens" : "max_completion_tokens", review->kind->max_tokens);
    if (is_anthropic)
        write_text(out, "system", buf_str(&review->question.instructions));
    write_open(out, "messages", '[');
    if (!is_anthropic)
        write_message(out, "system", &review->question.instructions);
    write_message(out, "user", &review->question.material.text);
    write_close(out, ']');
    write_close(out, '}');
}

/* Both append what the model said, and return why it stopped. */
static struct span read_anthropic(struct buf *text, struct span reply)
{
    struct span_cursor blocks = span_elements(span_get(reply, "content"));
    for (struct span block; span_next_element(&blocks, &block);) {
        if (span_is(span_get(block, "type"), "text"))
            span_add_text(text, span_get(block, "text"), REPLY_MAX_BYTES);
    }
    return span_get(reply, "stop_reason");
}

static struct span read_openai(struct buf *text, struct span reply)
{
    struct span_cursor choices = span_elements(span_get(reply, "choices"));
    struct span choice;
    if (!span_next_element(&choices, &choice))
        return (struct span){0};
    span_add_text(text, span_get(span_get(choice, "message"), "content"), REPLY_MAX_BYTES);
    return span_get(choice, "finish_reason");
}

/* A code fence or a sentence may stand around the object. */
static bool find_object(struct str text, struct span *object)
{
    while (text.len > 0 && text.ptr[0] != '{')
        text = str_skip(text, 1);
    while (text.len > 0 && text.ptr[text.len - 1] != '}')
        text.len--;
    return span_parse(text, object, NULL) == 0;
}

static int write_answer(struct writer *out, struct review *review, struct span reply,
                        struct error *err)
{
    struct buf text = BUF_INIT;
    struct span said;
    struct span stop = review->provider == LLM_ANTHROPIC ? read_anthropic(&text, reply)
                                                         : read_openai(&text, reply);
    int rc;
    if (find_object(buf_str(&text), &said)) {
        write_open(out, NULL, '{');
        rc = review->kind->answer(out, &review->question, said, err);
        write_text(out, "model", review->model);
        write_close(out, '}');
    } else if (span_is(stop, "max_tokens") || span_is(stop, "length")) {
        rc = error_set(err, "the model's answer was cut at %d tokens", review->kind->max_tokens);
    } else {
        rc = error_set(err, "the model did not answer with a JSON object");
    }
    buf_release(&text);
    return rc;
}

static void on_reply(const struct http_result *result, void *arg)
{
    struct review *review = arg;
    struct writer out = {0};
    struct error err;
    struct span reply;
    if (span_parse(result->body, &reply, NULL) < 0)
        reply = (struct span){0};
    int rc;
    if (result->status == 0)
        rc = error_set(&err, "%s", result->error.message);
    else if (result->status != 200)
        rc = provider_refusal(result->status, reply, review->key, &err);
    else
        rc = write_answer(&out, review, reply, &err);
    if (rc < 0)
        error_wrap(&err, "no review from '%.100s' at %.200s", review->model.ptr, review->url.ptr);
    review->done(buf_str(&out.text), rc < 0 ? &err : NULL, review->arg);
    buf_release(&out.text);
    review_free(review);
}

static void send_question(struct http_client *client, struct review *review)
{
    bool is_anthropic = review->provider == LLM_ANTHROPIC;
    const char *scheme = is_anthropic ? "x-api-key:" : "Authorization: Bearer";
    const char *const headers[] = {
        "Content-Type: application/json",
        arena_printf(&review->arena, "%s %s", scheme, review->key.ptr).ptr,
        is_anthropic ? "anthropic-version: 2023-06-01" : NULL,
        NULL,
    };
    struct writer body = {0};
    write_request(&body, review);
    const struct http_call call = {
        .method = "POST",
        .url = review->url.ptr,
        .headers = headers,
        .body = buf_str(&body.text),
        .timeout_ms = review->kind->timeout_ms,
        .use_proxy = !provider_is_local(review->url),
        .max_reply_bytes = REPLY_MAX_BYTES,
    };
    http_client_send(client, &call, on_reply, review);
    buf_release(&body.text);
}

int review_start(struct http_client *client, const struct llm_config *llm,
                 const struct review_kind *kind, struct span request, review_done done, void *arg,
                 struct error *err)
{
    struct review *review = xmalloc(sizeof(*review));
    *review = (struct review){.kind = kind, .provider = llm->provider, .done = done, .arg = arg};
    if (kind->ask(&review->question, request, err) < 0) {
        review_free(review);
        return -1;
    }
    review->key = arena_copy(&review->arena, str_of(llm->api_key));
    review->model = arena_copy(&review->arena, str_of(llm_model(llm)));
    review->url = endpoint_of(&review->arena, llm);
    send_question(client, review);
    return 0;
}
