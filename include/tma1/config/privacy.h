/* What the user does not want stored. A plain value, so that a worker can be given a copy. */
#ifndef TMA1_CONFIG_PRIVACY_H
#define TMA1_CONFIG_PRIVACY_H

#include "tma1/base/str.h"

#define STORE_TEXT_VARIABLE "TMA1_STORE_TEXT"
#define EXCLUDED_VARIABLE "TMA1_EXCLUDED_PROJECTS"
#define EXCLUDED_MAX_BYTES 8192

/* A zeroed one stores everything. */
struct privacy_config {
    bool omits_text;
    /* Folders joined by ':'. Each starts with "/" or "~/", and has no final slash. */
    char excluded[EXCLUDED_MAX_BYTES + 1];
};

/* Both return false, changing nothing, for an invalid value. */
bool privacy_parse_store_text(struct str value, struct privacy_config *privacy);
/* Takes folders joined by ':' or by line breaks, or a JSON array of them. */
bool privacy_parse_excluded(struct str value, struct privacy_config *privacy);

#endif
