#include "../parts.h"
#include "operations.h"

static const struct operation operations[] = {
    {"recall", recall_run,
     .tool = "Search what earlier sessions learned: memories, notes, tasks, trials and findings. "
             "Use it before working something out afresh.",
     .parameters =
         {
             {"query"},
             {"in", ARGUMENT_LIST, "which of those"},
             {"kind", ARGUMENT_TEXT, "of memory; listed if no query"},
             {"limit", ARGUMENT_NUMBER},
         }},
    {"search", recall_for_owner,
     .parameters =
         {
             {"query"},
             {"in", ARGUMENT_LIST},
             {"kind"},
             {"limit", ARGUMENT_NUMBER},
             {"keywords_only", ARGUMENT_SWITCH},
         }},
    {"embedding_status", recall_embedding_status},
    {"embedding_check", recall_embedding_check},
    {"reembed", recall_reembed, .writes = true},
    {NULL},
};

static void offer_refused_again(struct corpus *corpus)
{
    db_script(&corpus->db, "knowledge/vectors#want_refused");
}

const struct part recall_part = {
    .operations = operations,
    .open = offer_refused_again,
    .start = backlog_start,
    .changed = backlog_wake,
    .stop = backlog_stop,
    .close = embedder_close,
};
