/* The `host` and `user` on this daemon's rows. They are fixed at the first start, since a laptop's
 * host name changes with its network. `<data>/identity.json` holds a copy, so that a ledger that
 * replaces a lost one knows the store's rows as its own. */
#ifndef TMA1_INGEST_IDENTITY_H
#define TMA1_INGEST_IDENTITY_H

#include "ledger.h"

#include "tma1/config/config.h"

/* Inside a transaction. Gives a new ledger its two values, and brings the copy up to date. */
void identity_settle(struct ledger *ledger, const struct config *config);
/* The same, but where there is no copy either, it takes these in place of the system's. */
void identity_adopt(struct ledger *ledger, const struct config *config, struct str host,
                    struct str user);

#endif
