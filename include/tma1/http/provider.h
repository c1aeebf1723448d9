/* What calls to the providers of models have in common. Any thread. */
#ifndef TMA1_HTTP_PROVIDER_H
#define TMA1_HTTP_PROVIDER_H

#include "tma1/base/json.h"

/* Such an address is not reached through a proxy. */
bool provider_is_local(struct str url);
/* OpenAI's clients want /v1 in a base address, and people leave it out. Returns what to add. */
const char *provider_missing_version(struct str base_url);
/* Sets an error from a reply that is not a success. A server may quote the key that it refuses, so
 * `key`, which may be empty, is taken out. Returns -1. */
int provider_refusal(int status, struct span reply, struct str key, struct error *err);

#endif
