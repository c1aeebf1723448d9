/* A reply that takes rounds of reads, and is then written off the loop. */
#ifndef TMA1_API_SLOW_REPLY_H
#define TMA1_API_SLOW_REPLY_H

#include "routes.h"

#include "tma1/base/arena.h"
#include "tma1/base/json_writer.h"
#include "tma1/base/worker.h"
#include "tma1/reports/filter.h"
#include "tma1/reports/zone.h"

#define SLOW_REPLY_READS 12

struct slow_reply;
typedef void (*slow_step)(struct slow_reply *reply);

struct slow_reply {
    struct api *api;
    struct http_request *request;
    struct filter filter;
    struct zone *zone;     /* freed with the reply, if the route sets it */
    struct prices *prices; /* likewise */
    struct arena arena;    /* dies with the reply */
    void *context;         /* the route's own, in the arena */

    struct buf statements[SLOW_REPLY_READS];
    struct str bodies[SLOW_REPLY_READS]; /* each is kept until its statement is used again */
    struct writer out;
    const char *content_type; /* JSON unless it is changed */

    slow_step next;
    uv_work_t work;
    slow_step step;
    struct job git_job;
};

/* Takes `*filter`, unless it is NULL, and leaves it empty. */
struct slow_reply *slow_reply_new(struct api *api, struct http_request *request,
                                  struct filter *filter);

/* Follow slow_reply_new, and end each `next`, with exactly one of these. */

/* Runs the statements that are not empty and clears them, then `next` on the loop. If the store
 * fails, that is the answer. */
void slow_reply_read(struct slow_reply *reply, slow_step next);
/* Runs `write` on another thread, where it must leave the api and the request alone. Then
 * answers with `out`. */
void slow_reply_write(struct slow_reply *reply, slow_step write);
/* Runs `step` on the thread for git, which may take long, under the same rule. Then runs `next` on
 * the loop. */
void slow_reply_ask_git(struct slow_reply *reply, slow_step step, slow_step next);
/* The same on any other thread, for a step that is brief. */
void slow_reply_work(struct slow_reply *reply, slow_step step, slow_step next);
/* For a request that has been handed on. */
void slow_reply_free(struct slow_reply *reply);
/* Answers with `out` as it is. */
void slow_reply_send(struct slow_reply *reply);
void slow_reply_fail(struct slow_reply *reply, int status, const struct error *err);

#endif
