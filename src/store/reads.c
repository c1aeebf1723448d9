#include "tma1/store/reads.h"

#include <errno.h>
#include <stdlib.h>

struct reads {
    struct store *store;
    struct arena arena;
    struct str *bodies;
    size_t unanswered;
    bool has_failed;
    struct error failure;
    reads_done done;
    void *arg;
};

struct read {
    struct reads *reads;
    size_t index;
};

static void count_answer(struct reads *reads)
{
    if (--reads->unanswered > 0)
        return;
    if (reads->has_failed)
        reads->done(NULL, &reads->failure, reads->arg);
    else
        reads->done(reads->bodies, NULL, reads->arg);
    arena_release(&reads->arena);
    free(reads);
}

static int check(struct store *store, const struct store_reply *reply, struct error *err)
{
    if (reply->verdict == STORE_DONE) {
        if (!result_rows(reply->body).at)
            return error_set(err, "cannot read the store's reply: it has no rows");
        return 0;
    }
    struct store_status status = store_status(store);
    if (status.state != STORE_READY)
        return error_set_code(err, EAGAIN, "the store is not ready: %s",
                              status.problem[0] ? status.problem : "it is starting");
    return error_set(err, "the query failed: %s", reply->error);
}

static void on_reply(const struct store_reply *reply, void *arg)
{
    const struct read *read = arg;
    struct reads *reads = read->reads;
    if (!reads->has_failed)
        reads->has_failed = check(reads->store, reply, &reads->failure) < 0;
    if (!reads->has_failed)
        reads->bodies[read->index] = arena_copy(&reads->arena, reply->body);
    count_answer(reads);
}

void store_read_all(struct store *store, const struct buf statements[], size_t count,
                    reads_done done, void *arg)
{
    struct reads *reads = xmalloc(sizeof(*reads));
    *reads = (struct reads){.store = store, .unanswered = 1, .done = done, .arg = arg};
    reads->bodies = arena_alloc(&reads->arena, count * sizeof(*reads->bodies));
    for (size_t i = 0; i < count; i++) {
        reads->bodies[i] = STR_EMPTY;
        if (statements[i].len == 0)
            continue;
        struct read *read = arena_alloc(&reads->arena, sizeof(*read));
        *read = (struct read){reads, i};
        reads->unanswered++;
        store_read(store, buf_str(&statements[i]), on_reply, read);
    }
    count_answer(reads);
}
