/* How many things of one kind a merge added, and how many it found there already. */
#ifndef TMA1_BASE_TALLY_H
#define TMA1_BASE_TALLY_H

#include <stdint.h>

struct tally {
    int64_t added;
    int64_t known;
};

#define TALLY(tally, is_known) ((is_known) ? (tally).known++ : (tally).added++)

#endif
