/* Runs a program that does not notice its parent dying, so that it cannot outlive the daemon. */
#ifndef TMA1_STORE_GUARD_H
#define TMA1_STORE_GUARD_H

#define GUARD_FLAG "--guard"

/* `tma1 store --guard PROGRAM ARGS...`, with `argv` starting at "store". Becomes the program,
 * keeping its process id, and leaves a watchdog that stops it once stdin ends. Returns an exit
 * status only when the program cannot be run. */
int guard_main(int argc, char **argv);

#endif
