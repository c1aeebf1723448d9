#include "tma1/base/heap.h"

#include <pthread.h>
#include <stdlib.h>

#ifdef __GLIBC__

#include <malloc.h>

#define LARGE_PIECE_BYTES ((size_t)100 * 1024)
#define LOWEST_THRESHOLD_BYTES (128 * 1024)
/* About what an import's buffers raise them to, which ends once one has been set. */
#define MMAP_THRESHOLD_BYTES (8 * 1024 * 1024)
#define TRIM_THRESHOLD_BYTES (2 * MMAP_THRESHOLD_BYTES)

/* The free end goes when a large piece is freed, if it is longer than the threshold. */
void heap_shorten_own(void)
{
    mallopt(M_TRIM_THRESHOLD, LOWEST_THRESHOLD_BYTES);
    void *volatile piece = malloc(LARGE_PIECE_BYTES);
    free(piece);
    mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD_BYTES);
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
}

static void *run_heir(void *arg)
{
    heap_shorten_own();
    return arg;
}

/* A thread that has ended leaves its heap to the next new one. */
void heap_shorten_abandoned(void)
{
    pthread_t heir;
    if (pthread_create(&heir, NULL, run_heir, NULL) == 0)
        (void)pthread_join(heir, NULL);
}

#else

void heap_shorten_own(void)
{
}

void heap_shorten_abandoned(void)
{
}

#endif
