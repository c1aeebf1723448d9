#ifndef TMA1_BASE_VERSION_H
#define TMA1_BASE_VERSION_H

/* The release, or "dev". */
extern const char tma1_version[];

#endif
