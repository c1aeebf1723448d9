/* glibc gives each thread a heap, and alloc_trim leaves the free end of those alone. These give it
 * back. With another C library they do nothing. */
#ifndef TMA1_BASE_HEAP_H
#define TMA1_BASE_HEAP_H

void heap_shorten_own(void);
/* That of the thread which has just been joined. */
void heap_shorten_abandoned(void);

#endif
