/* The help of `tma1 store`. The store reads its flags itself, and fails as GreptimeDB does. */
#include "tma1/cli/command.h"

const struct command store_command = {
    .name = "store",
    .summary = "Run the built-in store",
    .details = "The daemon starts this itself, so you need not. It is SQLite behind a part of\n"
               "GreptimeDB's HTTP API.",
    .flags = {{"data-home", "DIR", "the folder of its files (required)"},
              {"http-addr", "IP:PORT", "where to listen (required)"},
              {"users", "FILE", "who may read and write (default: anyone)"},
              {"exit-with-stdin", NULL, "exit as soon as stdin ends"}},
};
