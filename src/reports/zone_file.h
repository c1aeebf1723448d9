/* The compiled form of the IANA database: TZif files (RFC 8536). */
#ifndef TMA1_REPORTS_ZONE_FILE_H
#define TMA1_REPORTS_ZONE_FILE_H

#include "zone_rule.h"

#include "tma1/base/error.h"

#define ZONE_RULE_SIZE 128

struct zone_change {
    int64_t ms;
    int64_t offset; /* from then on */
};

struct zone_history {
    int64_t first_offset;
    struct zone_change *changes; /* ascending; the caller frees them */
    size_t change_count;
    struct zone_rule rule; /* in force from the last change on */
    char rule_text[ZONE_RULE_SIZE];
};

/* Leaves nothing to free on failure. The code is ENOENT when there is no such file. */
int zone_file_read(const char *path, struct zone_history *history, struct error *err);

#endif
