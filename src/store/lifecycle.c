#include "tma1/store/lifecycle.h"

#include "tma1/base/clock.h"

#include <assert.h>

#define BIT(phase) (1U << (phase))
#define FIRST_DELAY_MS MS_PER_SECOND
#define LONGEST_DELAY_MS (30 * MS_PER_SECOND)
#define HEALTHY_UPTIME_MS MS_PER_MINUTE

static const unsigned may_enter[] = {
    [PHASE_WAITING] =
        BIT(PHASE_WAITING) | BIT(PHASE_STARTING) | BIT(PHASE_FAILED) | BIT(PHASE_STOPPING),
    [PHASE_STARTING] = BIT(PHASE_UP) | BIT(PHASE_WAITING) | BIT(PHASE_FAILED) | BIT(PHASE_STOPPING),
    [PHASE_UP] = BIT(PHASE_WAITING) | BIT(PHASE_FAILED) | BIT(PHASE_STOPPING),
    [PHASE_FAILED] = BIT(PHASE_STOPPING),
    [PHASE_STOPPING] = BIT(PHASE_STOPPED), /* a stop never turns into a restart */
    [PHASE_STOPPED] = 0,
};

bool lifecycle_may_enter(const struct lifecycle *life, enum phase next)
{
    return (may_enter[life->phase] & BIT(next)) != 0;
}

void lifecycle_enter(struct lifecycle *life, enum phase next, int64_t now_ms)
{
    assert(lifecycle_may_enter(life, next));
    life->phase = next;
    if (next == PHASE_STARTING)
        life->spawned_ms = now_ms;
    if (next == PHASE_UP)
        life->was_up = true;
}

int64_t lifecycle_next_delay(int64_t delay_ms)
{
    if (delay_ms == 0)
        return FIRST_DELAY_MS;
    return delay_ms * 2 < LONGEST_DELAY_MS ? delay_ms * 2 : LONGEST_DELAY_MS;
}

int64_t lifecycle_died(struct lifecycle *life, int64_t now_ms)
{
    bool was_healthy =
        life->phase != PHASE_WAITING && now_ms - life->spawned_ms >= HEALTHY_UPTIME_MS;
    life->delay_ms = lifecycle_next_delay(was_healthy ? 0 : life->delay_ms);
    life->deaths++;
    lifecycle_enter(life, PHASE_WAITING, now_ms);
    return life->delay_ms;
}
