#include "knowledge.h"

#include "tma1/knowledge/operation.h"

struct knowledge_config mcp_knowledge_settings(const struct mcp_options *options, struct span reply)
{
    struct knowledge_config settings = knowledge_config_default();
    struct str listed = span_raw(span_get(reply, "knowledge"));
    struct config config;
    struct error err;
    if (listed.len > 0 && features_parse(listed, settings.features))
        return settings;
    if (options->load_config(&config, &err) == 0) {
        settings = config.knowledge;
        config_release(&config);
    }
    return settings;
}

const struct operation *mcp_operation_named(struct str name)
{
    const struct operation *operation = operation_named(name);
    return operation && operation->tool ? operation : NULL;
}

static bool is_listed(const struct operation *operation, const struct knowledge_config *settings)
{
    return operation->tool && feature_is_on(settings, operation->feature);
}

void mcp_add_operation_names(struct buf *out, const struct knowledge_config *settings)
{
    const struct operation *operation;
    for (size_t i = 0; (operation = operation_at(i)); i++) {
        if (is_listed(operation, settings))
            buf_printf(out, ", %s", operation->name);
    }
}

static void write_parameter(struct writer *out, const struct parameter *parameter)
{
    static const char *const types[] = {
        [ARGUMENT_TEXT] = "string", [ARGUMENT_NUMBER] = "integer", [ARGUMENT_SWITCH] = "boolean",
        [ARGUMENT_LIST] = "array",  [ARGUMENT_OBJECT] = "object",  [ARGUMENT_OBJECTS] = "array",
    };
    write_open(out, parameter->name, '{');
    write_text(out, "type", str_of(types[parameter->type]));
    if (parameter->type == ARGUMENT_LIST || parameter->type == ARGUMENT_OBJECTS) {
        write_open(out, "items", '{');
        write_text(out, "type", parameter->type == ARGUMENT_LIST ? STR("string") : STR("object"));
        write_close(out, '}');
    }
    write_text_if_any(out, "description", str_of(parameter->hint));
    write_close(out, '}');
}

static void write_schema(struct writer *out, const struct parameter parameters[])
{
    bool requires_any = false;
    write_open(out, "inputSchema", '{');
    write_text(out, "type", STR("object"));
    write_open(out, "properties", '{');
    for (const struct parameter *parameter = parameters; parameter->name; parameter++) {
        write_parameter(out, parameter);
        requires_any |= parameter->is_required;
    }
    write_parameter(out, &(struct parameter){"project"});
    write_parameter(out, &(struct parameter){"session"});
    write_close(out, '}');
    if (requires_any) {
        write_open(out, "required", '[');
        for (const struct parameter *parameter = parameters; parameter->name; parameter++) {
            if (parameter->is_required)
                write_text(out, NULL, str_of(parameter->name));
        }
        write_close(out, ']');
    }
    write_close(out, '}');
}

/* Only what differs from the protocol's defaults, by which a tool may destroy and reach outside.
 * Codex asks the user before a call unless these rule that out. */
static void write_hints(struct writer *out, const struct operation *operation)
{
    if (operation->writes && !operation->only_adds)
        return;
    write_open(out, "annotations", '{');
    if (operation->writes) {
        write_bool(out, "destructiveHint", false);
        write_bool(out, "openWorldHint", false);
    } else {
        write_bool(out, "readOnlyHint", true);
    }
    write_close(out, '}');
}

void mcp_write_operations(struct writer *out, const struct knowledge_config *settings)
{
    const struct operation *operation;
    for (size_t i = 0; (operation = operation_at(i)); i++) {
        if (!is_listed(operation, settings))
            continue;
        write_open(out, NULL, '{');
        write_text(out, "name", str_of(operation->name));
        write_text(out, "description", str_of(operation->tool));
        write_schema(out, operation->parameters);
        write_hints(out, operation);
        write_close(out, '}');
    }
}

void mcp_add_knowledge_request(struct buf *target, struct buf *body,
                               const struct operation *operation, struct span params,
                               const struct mcp_caller *caller)
{
    struct span meta = span_get(params, "_meta");
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "agent", str_of(caller->agent_source));
    write_text(&out, "cwd", caller->cwd);
    write_span(&out, "session_id", span_get(meta, "sessionId"));
    write_span(&out, "tool_use_id", span_get(meta, "claudecode/toolUseId"));
    if (operation) {
        write_text(&out, "connection", caller->connection);
        write_span(&out, "arguments", span_get(params, "arguments"));
        buf_printf(target, "/api/knowledge/tools/%s", operation->name);
    } else {
        buf_add_cstr(target, "/api/knowledge/caller");
    }
    write_close(&out, '}');
    buf_add_str(body, buf_str(&out.text));
    buf_release(&out.text);
}
