/* Numbers for people to read. */
#ifndef TMA1_BASE_NUMBER_H
#define TMA1_BASE_NUMBER_H

#include "tma1/base/buf.h"

/* 1,234,567 */
void number_add_grouped(struct buf *out, int64_t number);
/* Three significant digits: 999, 1.23K, 45.6M, 789B. */
void number_add_compact(struct buf *out, int64_t number);
/* $1,234.57, rounded half up, or <$0.01 for what would pass as nothing. */
void number_add_dollars(struct buf *out, int64_t billionths);

#endif
