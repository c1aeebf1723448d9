#include "relay.h"

#include "tma1/base/heap.h"
#include "tma1/base/worker.h"

#include <stdlib.h>

#define SLOTS 12
#define THREAD_WORTHY_BYTES ((int64_t)1024 * 1024)

struct slot {
    struct portion portion;
    size_t index;
};

struct relay {
    /* The decoder's. */
    struct reading *const *readings;
    size_t count;
    size_t next;
    int64_t budget;

    bool has_thread;
    uv_thread_t thread;
    struct slot slots[SLOTS]; /* a ring */
    size_t given;

    uv_mutex_t lock; /* guards the rest */
    uv_cond_t changed;
    size_t decoded;
    size_t released;
    bool is_over;
};

/* Returns false when nothing is left to decode. */
static bool decode_into(struct relay *relay, struct slot *slot)
{
    if (relay->next == relay->count || relay->budget <= 0)
        return false;
    slot->index = relay->next;
    reading_decode(relay->readings[relay->next], &relay->budget, &slot->portion);
    relay->next += slot->portion.is_last;
    return true;
}

static void decode_ahead(void *arg)
{
    struct relay *relay = arg;
    for (size_t decoded = 0; decode_into(relay, &relay->slots[decoded % SLOTS]);) {
        uv_mutex_lock(&relay->lock);
        relay->decoded = ++decoded;
        uv_cond_signal(&relay->changed);
        while (decoded - relay->released == SLOTS)
            uv_cond_wait(&relay->changed, &relay->lock);
        uv_mutex_unlock(&relay->lock);
    }
    uv_mutex_lock(&relay->lock);
    relay->is_over = true;
    uv_cond_signal(&relay->changed);
    uv_mutex_unlock(&relay->lock);
}

struct relay *relay_new(struct reading *const readings[], size_t count, int64_t budget)
{
    struct relay *relay = xcalloc(1, sizeof(*relay));
    relay->readings = readings;
    relay->count = count;
    relay->budget = budget;
    if (uv_mutex_init(&relay->lock) || uv_cond_init(&relay->changed))
        abort();
    int64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += reading_bytes_left(readings[i]);
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, WORKER_STACK_BYTES};
    relay->has_thread = bytes >= THREAD_WORTHY_BYTES &&
                        uv_thread_create_ex(&relay->thread, &options, decode_ahead, relay) == 0;
    return relay;
}

/* Lets go of the slots given so far. Returns false when no other will be filled. */
static bool await_next(struct relay *relay)
{
    uv_mutex_lock(&relay->lock);
    relay->released = relay->given;
    /* Waking the decoder for each slot would cost more than it decodes meanwhile. */
    if (relay->decoded - relay->released <= SLOTS / 2)
        uv_cond_signal(&relay->changed);
    while (relay->decoded == relay->given && !relay->is_over)
        uv_cond_wait(&relay->changed, &relay->lock);
    bool has_next = relay->decoded > relay->given;
    uv_mutex_unlock(&relay->lock);
    return has_next;
}

const struct portion *relay_next(struct relay *relay, size_t *index)
{
    struct slot *slot = &relay->slots[relay->has_thread ? relay->given % SLOTS : 0];
    if (relay->has_thread ? !await_next(relay) : !decode_into(relay, slot))
        return NULL;
    relay->given++;
    *index = slot->index;
    return &slot->portion;
}

int64_t relay_free(struct relay *relay)
{
    if (relay->has_thread)
        uv_thread_join(&relay->thread);
    for (size_t i = 0; i < SLOTS; i++)
        portion_release(&relay->slots[i].portion);
    if (relay->has_thread)
        heap_shorten_abandoned();
    uv_cond_destroy(&relay->changed);
    uv_mutex_destroy(&relay->lock);
    int64_t budget = relay->budget;
    free(relay);
    return budget;
}
