/* The docket's operations, as the daemon serves them. */
#include "../errand.h"
#include "../parts.h"

#include "tma1/knowledge/docket.h"

static struct docket_call call_of(const struct errand *errand)
{
    return (struct docket_call){
        .docket = &errand->chore.knowledge->config->docket,
        .arguments = &errand->arguments,
        .now_ms = errand->corpus->now_ms,
        .agent = errand->asker.agent,
        .session = errand->asker.session,
        .cwd = errand->asker.cwd,
    };
}

static int run_observe(struct errand *errand)
{
    const struct docket_call call = call_of(errand);
    errand->corpus->has_changed = true;
    return docket_observe(&call, &errand->out, &errand->err);
}

static int run_observations(struct errand *errand)
{
    const struct docket_call call = call_of(errand);
    return docket_review(&call, &errand->out, &errand->err);
}

static const struct operation operations[] = {
    {
        "observe",
        run_observe,
        .writes = true,
        .only_adds = true,
        .tool = "Files one sentence, in your own words, on a rough edge or on guidance that "
                "misfired; repeats are wanted. No secrets or raw payloads.",
        .parameters = {{"observation", ARGUMENT_TEXT, NULL, true},
                       {"class", ARGUMENT_TEXT, "An existing one where it fits", true},
                       {"scope_kind", ARGUMENT_TEXT, "project (default) or user"},
                       {"scope_ref", ARGUMENT_TEXT, "owner/repo; default: this one"},
                       {"subject", ARGUMENT_TEXT, "A path, URL or id"}},
    },
    {
        "observations",
        run_observations,
        .parameters = {{"class"},
                       {"scope_kind"},
                       {"scope_ref"},
                       {"since"},
                       {"limit", ARGUMENT_NUMBER},
                       {"cursor"}},
    },
    {NULL},
};

const struct part docket_part = {operations};
