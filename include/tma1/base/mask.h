/* Masking of well-known secrets: provider keys, tokens, private keys, and passwords in addresses
 * and assignments. Uses libc alone, so that tma1-hook can share it.
 *
 * Secret bytes are overwritten with '*' in place. The length never changes, so a masked protobuf
 * or JSON document is still well formed, and masking twice equals masking once. */
#ifndef TMA1_BASE_MASK_H
#define TMA1_BASE_MASK_H

#include "tma1/base/str.h"

/* Mask this much more than will be kept, so that a cut cannot hide a secret's shape. */
#define MASK_LOOKAHEAD 512

/* All three return true when they changed something. */
bool mask_text(char *text, size_t len);
/* For JSON source text, whole or cut short: escapes and structure are left intact. */
bool mask_json(char *json, size_t len);
/* For a value that stands apart from its name, as an attribute's does. */
bool mask_named_value(struct str name, char *value, size_t len);

#endif
