/* An order's file. Blocking. */
#ifndef TMA1_INGEST_PRIVACY_ORDER_H
#define TMA1_INGEST_PRIVACY_ORDER_H

#include "tma1/ingest/forget.h"

int forget_order_save(const struct forget_order *order, const char *data_dir, struct error *err);
void forget_order_delete(const struct forget_order *order, const char *data_dir);

#endif
