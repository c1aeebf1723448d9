/* A model's review of prompts, which is asked for only when the user does. */
#ifndef TMA1_REPORTS_REVIEW_H
#define TMA1_REPORTS_REVIEW_H

#include "tma1/base/json_writer.h"
#include "tma1/config/llm.h"
#include "tma1/http/client.h"

/* Stored with each insight. Raise it when what the model is asked changes. */
#define REVIEW_RUBRIC_VERSION "1"

struct review_question {
    struct buf instructions;
    struct writer material; /* the user's prompts, as JSON, so that they stay data */
    int64_t sample_size;
};

struct review_kind {
    int max_tokens;
    uint64_t timeout_ms;
    /* Fills a zeroed question from a request's object, or says which member is at fault. */
    int (*ask)(struct review_question *question, struct span request, struct error *err);
    /* Writes the members of our reply from the model's object, brought within its bounds. */
    int (*answer)(struct writer *out, const struct review_question *question, struct span said,
                  struct error *err);
};

extern const struct review_kind review_of_prompt;
extern const struct review_kind review_of_sample;

/* Both arguments are borrowed. `failure` is NULL when `json` is the reply. */
typedef void (*review_done)(struct str json, const struct error *failure, void *arg);

/* Loop thread only. `llm` has a key, and may change afterwards. On 0, `done` runs exactly once, and
 * never before this returns. It fails, sending nothing, when `request` is at fault. */
int review_start(struct http_client *client, const struct llm_config *llm,
                 const struct review_kind *kind, struct span request, review_done done, void *arg,
                 struct error *err);

#endif
