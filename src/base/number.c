#include "tma1/base/number.h"

#include "tma1/base/money.h"

#include <inttypes.h>
#include <stdio.h>

/* Appends a minus sign if there is one, and returns the rest. */
static uint64_t add_sign(struct buf *out, int64_t number)
{
    if (number >= 0)
        return (uint64_t)number;
    buf_add_char(out, '-');
    return 0 - (uint64_t)number;
}

static void add_groups(struct buf *out, uint64_t number)
{
    char digits[24];
    int count = snprintf(digits, sizeof(digits), "%" PRIu64, number);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            buf_add_char(out, ',');
        buf_add_char(out, digits[i]);
    }
}

static uint64_t divide_rounding(uint64_t number, uint64_t divisor)
{
    return (number + divisor / 2) / divisor;
}

void number_add_grouped(struct buf *out, int64_t number)
{
    add_groups(out, add_sign(out, number));
}

void number_add_compact(struct buf *out, int64_t number)
{
    uint64_t magnitude = add_sign(out, number);
    uint64_t divisor = 1;
    int dropped_digits = 0;
    for (; divide_rounding(magnitude, divisor) >= 1000; divisor *= 10)
        dropped_digits++;
    unsigned kept = (unsigned)divide_rounding(magnitude, divisor);
    if (dropped_digits % 3 == 1)
        buf_printf(out, "%u.%02u", kept / 100, kept % 100);
    else if (dropped_digits % 3 == 2)
        buf_printf(out, "%u.%u", kept / 10, kept % 10);
    else
        buf_printf(out, "%u", kept);
    static const char *const units[] = {"", "K", "M", "B", "T", "P", "E"};
    buf_add_cstr(out, units[(dropped_digits + 2) / 3]);
}

void number_add_dollars(struct buf *out, int64_t billionths)
{
    uint64_t cents = divide_rounding(add_sign(out, billionths), NANOS_PER_CENT);
    if (cents == 0 && billionths > 0) {
        buf_add_cstr(out, "<$0.01");
        return;
    }
    buf_add_char(out, '$');
    add_groups(out, cents / 100);
    buf_printf(out, ".%02u", (unsigned)(cents % 100));
}
