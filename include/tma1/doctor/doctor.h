/* One examination of the setup, reported as docs/reference/doctor.md describes. It is told what a
 * daemon knows, if one runs, and finds out the rest itself. For one thread at a time; every call
 * copies what it is given. */
#ifndef TMA1_DOCTOR_DOCTOR_H
#define TMA1_DOCTOR_DOCTOR_H

#include "tma1/ingest/sources.h"

struct doctor;

struct doctor *doctor_new(const struct config *config);
void doctor_free(struct doctor *doctor);

/* It runs inside the daemon, which listens on `port`. */
void doctor_see_daemon(struct doctor *doctor, int port, const char *dashboard,
                       const struct store_status *store, const struct ingest_status *ingest);
/* A daemon holds the data directory, and gave no report. */
void doctor_see_silent_daemon(struct doctor *doctor, long pid, const char *cause);
void doctor_see_sources(struct doctor *doctor, const struct source *sources, size_t count);
void doctor_see_embedding_failure(struct doctor *doctor, struct str cause);
/* A command asks, whose release and environment may differ from the daemon's. `folders` are those
 * in which it would look for agents' files, each ended by a newline. Both may be empty. */
void doctor_see_caller(struct doctor *doctor, struct str version, struct str folders);

/* Blocks, so never on the loop. Call it once. The JSON lives as long as the doctor. */
struct str doctor_examine(struct doctor *doctor);

#endif
