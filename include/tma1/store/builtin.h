/* The built-in store: SQLite behind the part of GreptimeDB's HTTP API that tma1 uses. */
#ifndef TMA1_STORE_BUILTIN_H
#define TMA1_STORE_BUILTIN_H

/* The exit status when the data was written by a newer release; a restart cannot help. */
#define BUILTIN_EXIT_NEWER_FORMAT 3

/* `tma1 store --data-home DIR --http-addr IP:PORT [--users FILE] [--exit-with-stdin]`, with
 * `argv` starting at "store". Serves until SIGINT or SIGTERM, or with the last flag until stdin
 * ends, and returns the exit status. A failure is one line `Error: <cause>` on stderr.
 * FILE has lines `name=password` and `name:ro=password`. */
int builtin_main(int argc, char **argv);

#endif
