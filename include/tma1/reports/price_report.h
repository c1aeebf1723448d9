/* Prices beside the calls that they apply to, and requests to change them. Any thread. */
#ifndef TMA1_REPORTS_PRICE_REPORT_H
#define TMA1_REPORTS_PRICE_REPORT_H

#include "tma1/ingest/prices_edit.h"

struct price_report {
    struct str used; /* the store's replies to the statements of sql/reports/prices.sql */
    struct str unpriced;
    struct str search; /* only ids that contain it, in any case */
    struct str model;  /* only this id */
    bool wants_all;    /* also unused models that only the import has */
};

/* Writes `models`, `unpriced`, `omitted` and `imported` into an open object. */
void price_report_write(struct writer *out, const struct price_report *report,
                        const struct prices *prices);

/* Reads `model`, `from` and `timezone`, and with `is_setting` takes every other member as a price,
 * which may be written as text. The edit lives in `arena`. */
int price_edit_read(struct price_edit *edit, struct span object, bool is_setting,
                    struct arena *arena, struct error *err);

#endif
