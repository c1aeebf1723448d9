/* What a store's reply means for the request that got it. */
#ifndef TMA1_STORE_VERDICT_H
#define TMA1_STORE_VERDICT_H

#include "tma1/base/buf.h"

/* A body above this can never pass the store's limit on bytes in flight. */
#define VERDICT_BODY_LIMIT ((size_t)64 * 1024 * 1024)

/* The store's error codes that tma1 acts on. */
enum {
    CODE_INTERNAL = 1003,
    CODE_NO_TABLE = 4001,
    CODE_NO_DATABASE = 4004,
    CODE_OUT_OF_MEMORY = 6000,
};

enum request_kind {
    REQUEST_READ,
    REQUEST_WRITE,
    REQUEST_OTLP,
};

enum verdict {
    VERDICT_DONE,
    VERDICT_RETRY,
    VERDICT_RETRY_BRIEFLY, /* may pass, but a request that keeps causing it is at fault */
    VERDICT_NO_SCHEMA,     /* a write found no table or database: create them and retry */
    VERDICT_REJECT,
};

struct exchange {
    enum request_kind kind;
    size_t sent_bytes;
    int status;
    struct str body;
};

struct judgement {
    enum verdict verdict;
    int code;         /* the store's error code, or 0 */
    int64_t rejected; /* items refused through OTLP's partial_success */
};

/* Appends the store's own words for a failure to `message`. */
struct judgement verdict_judge(const struct exchange *exchange, struct buf *message);

#endif
