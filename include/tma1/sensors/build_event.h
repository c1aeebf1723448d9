/* One row of tma1_build_events. Any thread. */
#ifndef TMA1_SENSORS_BUILD_EVENT_H
#define TMA1_SENSORS_BUILD_EVENT_H

#include "tma1/agents/records.h"
#include "tma1/base/envelope.h"

#define BUILD_COMMAND_MAX 512
#define BUILD_MESSAGE_MAX 16384
#define BUILD_TAG_MAX 128
/* Takes envelopes of build_event_encode, one after another, by POST. */
#define BUILD_EVENTS_ROUTE "/api/project/build"

/* An empty text is stored as NULL. */
struct build_event {
    int64_t time_ms;
    struct str id; /* passes envelope_is_word */
    struct str run_id;
    struct str project;
    struct str root;
    struct str tree;
    struct str session_id;
    struct str tag;
    struct str command;
    struct str type; /* "started", "output" or "completed" */
    struct str stream;
    struct str severity;
    struct str message;
    struct str error; /* the line that names what went wrong */
    struct str file_path;
    struct maybe line_no;
    struct maybe exit_code;
    struct maybe duration_ms;
};

/* Appends the event as the body of an own row, with its texts masked and then cut. */
void build_event_encode(struct buf *body, const struct build_event *event);
/* Reads such a body, into `arena`. Returns false when it is anything else. */
bool build_event_decode(struct arena *arena, const struct envelope *envelope,
                        struct build_event *event);

#endif
