/* Commits and branch switches, as the difference between two readings of HEAD. Blocking. */
#ifndef TMA1_SENSORS_HEAD_H
#define TMA1_SENSORS_HEAD_H

#include "checkout.h"
#include "look.h"

struct known_head {
    struct head head;
    int64_t read_us; /* 0 while `head` is unknown */
};

/* Reports what has changed since `known`, and brings that up to date. */
void head_look(struct known_head *known, struct checkout *checkout, struct look *look);

#endif
