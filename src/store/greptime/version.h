/* GreptimeDB's version numbers: "1.2.1", "v1.2.1", "1.2.0-beta.2". */
#ifndef TMA1_STORE_GREPTIME_VERSION_H
#define TMA1_STORE_GREPTIME_VERSION_H

#include "tma1/base/str.h"

#define VERSION_SIZE 64

/* True when it is one, fits VERSION_SIZE, and is safe in a path or an address. */
bool version_is_valid(struct str text);
/* Orders as strcmp does. What is no version comes before every version. */
int version_compare(const char *a, const char *b);
/* Reads what `greptime --version` prints. */
bool version_of_output(struct str output, char version[VERSION_SIZE]);

#endif
