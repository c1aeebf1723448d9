#include "decode.h"
#include "editors/editors.h"

#include "tma1/base/fs.h"

/* OTLP goes to the first that claims it, and otel claims everything. */
static const struct agent *const agents[] = {
    &claude_code_agent, &codex_agent,    &copilot_cli_agent, &gemini_cli_agent,
    &openclaw_agent,    &opencode_agent, &pi_agent,          &otel_agent,
};

const struct agent *agent_at(size_t index)
{
    return index < COUNT_OF(agents) ? agents[index] : editor_agents[index - COUNT_OF(agents)];
}

const struct agent *agent_named(struct str name)
{
    const struct agent *agent;
    for (size_t i = 0; (agent = agent_at(i)); i++) {
        if (str_is(name, agent->name))
            break;
    }
    return agent;
}

enum file_form agent_file_form(const struct agent *agent, struct str path)
{
    /* macOS keeps a file's attributes under such a name on other systems' disks. */
    if (str_starts(path_base(path), "._"))
        return FILE_IGNORED;
    if (agent->is_transcript && agent->is_transcript(path))
        return FILE_LINES;
    if (agent->is_document && agent->is_document(path))
        return FILE_DOCUMENT;
    return agent->is_database && agent->is_database(path) ? FILE_DATABASE : FILE_IGNORED;
}

static void read_item(const struct otlp_item *item, void *out)
{
    for (size_t i = 0; i < COUNT_OF(agents); i++) {
        if (agents[i]->sent_otlp && agents[i]->sent_otlp(item)) {
            agents[i]->read_otlp(item, out);
            return;
        }
    }
}

void agents_read_otlp(const struct otlp_request *request, struct records *out)
{
    otlp_request_visit(request, read_item, out);
}
