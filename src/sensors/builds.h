/* The recent builds of one working tree. The same events give the same status in any order and
 * however often, so what the store holds can be laid over what arrived meanwhile. */
#ifndef TMA1_SENSORS_BUILDS_H
#define TMA1_SENSORS_BUILDS_H

#include "tma1/base/clock.h"
#include "tma1/sensors/build_event.h"
#include "tma1/sensors/sensors.h"

#define BUILD_RUNS_MAX 200
#define BUILD_ERRORS_MAX 1000
#define BUILD_ERRORS_KEPT_MS (30 * MS_PER_MINUTE)

/* A zeroed one is empty. */
struct builds {
    struct build_run *runs;
    size_t run_count;
    size_t run_capacity;
    struct build_error *errors;
    size_t error_count;
    size_t error_capacity;
};

void builds_release(struct builds *builds);
/* An event that is `is_stored` may be older than one of the same id that is here, and yields. */
void builds_add(struct builds *builds, const struct build_event *event, bool is_stored);
void builds_remove_session(struct builds *builds, struct str session_id);
/* When the run was completed, or 0. */
int64_t builds_completed_ms(const struct builds *builds, struct str run_id);
/* True when the event, which completes a run, would change nothing. */
bool builds_has_outcome(const struct builds *builds, const struct build_event *event);
/* Of the tag, or of the most recently active one when `tag` is empty. The texts are valid until the
 * next event is added. */
struct build_status builds_status(const struct builds *builds, struct str tag, int64_t now_ms);

#endif
