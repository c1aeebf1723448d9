/* The variables that say which store to use, and how to reach it. */
#ifndef TMA1_CONFIG_STORE_VARIABLES_H
#define TMA1_CONFIG_STORE_VARIABLES_H

#include "tma1/config/config.h"

/* The engine, its port, and whether it asks for a login. */
int store_variables_load_engine(struct config *config, struct error *err);
/* GreptimeDB and the team's server. Needs `config->home`. */
int store_variables_load_servers(struct config *config, struct error *err);

#endif
