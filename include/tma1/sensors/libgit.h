/* The library through which tma1 reads repositories. */
#ifndef TMA1_SENSORS_LIBGIT_H
#define TMA1_SENSORS_LIBGIT_H

/* Call it before opening a repository. Any thread, any number of times. */
void libgit_start(void);

#endif
