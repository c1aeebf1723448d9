/* The operations on projects, sessions and events. */
#include "errand.h"
#include "parts.h"
#include "steps.h"

static void expire_steps(struct corpus *corpus)
{
    CORPUS_RUN(corpus, "knowledge/steps#expire", TEXT_ARG(corpus_time(corpus, -STEPS_KEPT_MS)));
}

const struct part core_part = {.open = expire_steps};
