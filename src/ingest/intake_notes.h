/* Writes what tma1/ingest/intake.h reads. Inside a transaction. */
#ifndef TMA1_INGEST_INTAKE_NOTES_H
#define TMA1_INGEST_INTAKE_NOTES_H

#include "ledger.h"

#include "tma1/agents/agent.h"

void intake_note_hook(struct ledger *ledger, const struct envelope *hook);
void intake_note_otlp(struct ledger *ledger, const struct otlp_request *request);
void intake_note_rejected_otlp(struct ledger *ledger, const char *cause);
/* `cause` may be empty. The count is the turn's to keep. */
void intake_note_drops(struct ledger *ledger, int64_t count, struct str cause);
int64_t intake_dropped(struct ledger *ledger);

#endif
