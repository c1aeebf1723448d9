/* One call as a libcurl easy handle, the same whether a loop or a command drives it. */
#ifndef TMA1_HTTP_TRANSFER_H
#define TMA1_HTTP_TRANSFER_H

#include "tma1/http/client.h"

#include <curl/curl.h>

/* It must not move between init and release. */
struct transfer {
    CURL *easy;
    struct curl_slist *headers;
    struct buf reply;
    size_t max_reply_bytes;
    bool reply_too_large;
    bool (*receive)(const struct http_piece *piece, void *arg);
    void *receive_arg;
    char cause[CURL_ERROR_SIZE];
};

/* Copies all of `call` but its body, which must last until the release. */
void transfer_init(struct transfer *transfer, const struct http_call *call);
/* The result borrows from the transfer. */
void transfer_result(const struct transfer *transfer, CURLcode code, struct http_result *result);
void transfer_release(struct transfer *transfer);

#endif
