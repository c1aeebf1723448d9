#include "waits.h"

#include "tma1/base/alloc.h"

void waits_init(struct waits *waits, uv_loop_t *loop)
{
    *waits = (struct waits){0};
    uv_timer_init(loop, &waits->timer);
}

static void on_deadline(uv_timer_t *timer)
{
    waits_check(CONTAINER_OF(timer, struct waits, timer));
}

static void set_timer(struct waits *waits)
{
    uint64_t now_ms = uv_now(waits->timer.loop);
    uint64_t first_ms = UINT64_MAX;
    for (const struct wait *wait = waits->first; wait; wait = wait->next)
        first_ms = wait->deadline_ms < first_ms ? wait->deadline_ms : first_ms;
    if (waits->first)
        uv_timer_start(&waits->timer, on_deadline, first_ms > now_ms ? first_ms - now_ms : 0, 0);
    else
        uv_timer_stop(&waits->timer);
}

void waits_check(struct waits *waits)
{
    struct wait **link = &waits->first;
    while (*link) {
        struct wait *wait = *link;
        if (waits->is_closing || wait->deadline_ms <= uv_now(waits->timer.loop) ||
            wait->is_over(wait)) {
            *link = wait->next;
            wait->end(wait);
            link = &waits->first; /* which may have changed the list */
        } else {
            link = &wait->next;
        }
    }
    set_timer(waits);
}

void waits_add(struct waits *waits, struct wait *wait, uint64_t limit_ms)
{
    if (waits->is_closing || wait->is_over(wait)) {
        wait->end(wait);
        return;
    }
    wait->deadline_ms = uv_now(waits->timer.loop) + limit_ms;
    wait->next = NULL;
    struct wait **link = &waits->first;
    while (*link)
        link = &(*link)->next;
    *link = wait;
    set_timer(waits);
}

void waits_close(struct waits *waits, uv_close_cb closed)
{
    waits->is_closing = true;
    waits_check(waits);
    uv_close((uv_handle_t *)&waits->timer, closed);
}
