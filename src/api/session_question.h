/* A request about one session, which its `id` names whole or by its beginning. */
#ifndef TMA1_API_SESSION_QUESTION_H
#define TMA1_API_SESSION_QUESTION_H

#include "session_export.h"
#include "slow_reply.h"

#include "tma1/reports/story.h"

/* The first reads of a reply are those of story.h. */
enum {
    READ_FOUND = STORY_READ_COUNT,
    READ_RELATED,
    READ_FIRST,
    READ_SECOND,
    READ_THIRD
};

/* The context of a reply about one session. */
struct question {
    struct str form;
    struct str wanted;
    slow_step found;
    struct session_row session;
    struct story_scope scope;
    slow_step write;
    struct export_options export;
};

/* Starts a reply whose context is a question, and runs `found` once its `session` is set. When no
 * session or several are meant, it answers the request instead. */
void question_start(struct api *api, struct http_request *request, struct filter *filter,
                    slow_step found);
/* Sets `*text` to a parameter. Without it, answers the request and returns false. */
bool question_needs(struct slow_reply *reply, const char *name, struct str *text);

#endif
