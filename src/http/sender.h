/* The writing side of a socket. Bytes go straight to the kernel, and only what it will not take
 * is copied. The owner bounds the queue by not sending. */
#ifndef TMA1_HTTP_SENDER_H
#define TMA1_HTTP_SENDER_H

#include "tma1/base/buf.h"

#include <uv.h>

#define SENDER_MAX_PARTS 3

struct sender {
    uv_stream_t *stream;
    /* Called from the loop when the queue has emptied (0) or a write has failed. */
    void (*drained)(struct sender *sender, int status);

    uv_write_t write;
    struct buf writing; /* lent to libuv */
    struct buf waiting; /* to be written next */
    size_t waiting_messages;
    uint64_t bytes_lent;
};

/* Sends one message, given in parts. Returns 0 or a libuv error. */
int sender_send(struct sender *sender, const struct str parts[], size_t count);
bool sender_is_empty(const struct sender *sender);
/* A number that grows whenever the peer takes queued bytes. */
uint64_t sender_progress(const struct sender *sender);
/* Only once the stream has closed. */
void sender_release(struct sender *sender);

#endif
