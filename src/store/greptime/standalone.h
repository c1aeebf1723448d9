/* GreptimeDB's standalone server: its configuration file and its command line. */
#ifndef TMA1_STORE_GREPTIME_STANDALONE_H
#define TMA1_STORE_GREPTIME_STANDALONE_H

#include "../launch.h"

/* Writes the configuration file, or upgrades the values in it that the user left alone, and adds
 * the arguments and ports that run `binary`. */
int standalone_prepare(struct launch *launch, const struct config *config, const char *binary,
                       struct error *err);
/* True when some GreptimeDB has used the data directory. */
bool standalone_has_data(const struct config *config);

#endif
