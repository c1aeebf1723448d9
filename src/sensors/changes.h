/* The outside changes of one working tree, oldest first. A zeroed list is empty. */
#ifndef TMA1_SENSORS_CHANGES_H
#define TMA1_SENSORS_CHANGES_H

#include "tma1/sensors/sensors.h"

#define CHANGES_MAX 2000

struct changes {
    struct change_seen *items;
    size_t count;
    size_t capacity;
};

void changes_release(struct changes *changes);
/* Copies the change, unless it is there already. Past CHANGES_MAX the oldest gives way. */
void changes_add(struct changes *changes, const struct change_seen *change);
void changes_remove(struct changes *changes, const struct change_seen *change);
void changes_drop_before(struct changes *changes, int64_t time_ms);

#endif
