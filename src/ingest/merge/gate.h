/* Decides what may be stored. Everything on its way into the ledger passes here.
 *
 * A session that began in an excluded folder is withheld whole, wherever it goes next; of one that
 * began elsewhere, only what it did there. Since OTLP and many lines name no folder, the ledger
 * marks a withheld session by a hash of its id and of the folder, for as long as that is excluded.
 * A forgotten folder is excluded up to the time at which it was forgotten. */
#ifndef TMA1_INGEST_GATE_H
#define TMA1_INGEST_GATE_H

#include "tma1/base/map.h"
#include "tma1/ingest/privacy.h"
#include "tma1/otlp/otlp.h"

struct merger;

/* A zeroed one admits everything. */
struct gate {
    bool omits_text;
    struct exclusions exclusions;
    struct forgotten forgotten;

    /* What was found out in this transaction. */
    struct map folders;
    struct map sessions;
};

void gate_release(struct gate *gate);
void gate_end_transaction(struct gate *gate);

/* The id by which OTLP names a session that is stored with a prefix, as "cp:<id>". Else empty. */
struct str gate_bare_id(struct str session_id);
/* Whether any folder is excluded, or anything forgotten. */
bool gate_has_rules(const struct gate *gate);
/* Returns false for a record that is withheld. Takes out of any other what must not be stored. */
bool gate_pass(struct merger *merger, struct record *record);
/* Takes out of a request what must not be stored raw. */
void gate_filter_otlp(struct merger *merger, struct otlp_request *request);
/* Both are false for an empty text. */
bool gate_withholds_session(struct merger *merger, struct str session_id);
bool gate_withholds_folder(struct merger *merger, struct str folder, int64_t time_ms);

#endif
