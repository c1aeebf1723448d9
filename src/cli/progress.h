/* A line on stderr that shows how far a daemon's import is, while a command waits for it. */
#ifndef TMA1_CLI_PROGRESS_H
#define TMA1_CLI_PROGRESS_H

#include <stdbool.h>

struct progress;

/* NULL unless terminal_shows_progress. A short wait shows nothing. */
struct progress *progress_start(const char *daemon_url, const char *token, bool numbers_only);
/* Erases the line. Accepts NULL. */
void progress_stop(struct progress *progress);

#endif
