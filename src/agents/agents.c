#include "decode.h"

/* OTLP goes to the first that claims it, and otel claims everything. */
const struct agent *const agents[] = {
    &claude_code_agent,
    &codex_agent,
    &otel_agent,
    NULL,
};

const struct agent *agent_named(struct str name)
{
    for (size_t i = 0; agents[i]; i++) {
        if (str_is(name, agents[i]->name))
            return agents[i];
    }
    return NULL;
}

static void read_item(const struct otlp_item *item, void *out)
{
    for (size_t i = 0; agents[i]; i++) {
        if (agents[i]->sent_otlp(item)) {
            agents[i]->read_otlp(item, out);
            return;
        }
    }
}

void agents_read_otlp(const struct otlp_request *request, struct records *out)
{
    otlp_request_visit(request, read_item, out);
}
