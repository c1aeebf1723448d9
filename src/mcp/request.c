#include "request.h"

#include "tma1/base/fs.h"
#include "tma1/http/form.h"
#include "tma1/ingest/repository.h"

#define TEXT_MAX_BYTES 4096
#define NUMBER_MAX 1000000000

/* The arguments as text, in the order of the tool's parameters; empty where none is given. */
struct arguments {
    const struct mcp_tool *tool;
    struct str values[MCP_PARAMETERS_MAX];
    struct arena arena;
};

/* Models write numbers and truth values as strings too, and an id or a word as a number. */
static int read_value(struct arena *arena, const struct mcp_parameter *parameter, struct span value,
                      struct str *text, struct error *err)
{
    double number;
    switch (parameter->type) {
    case PARAMETER_TEXT:
        if (span_type(value) != SPAN_STRING && span_type(value) != SPAN_NUMBER)
            return error_set(err, "'%s' must be a string", parameter->name);
        *text = span_type(value) == SPAN_STRING ? span_text(arena, value) : span_source(value);
        break;
    case PARAMETER_NUMBER:
        if (!span_double(value, &number))
            return error_set(err, "'%s' must be a number", parameter->name);
        double most = parameter->most > 0 ? (double)parameter->most : NUMBER_MAX;
        if (number >= 1)
            *text = arena_printf(arena, "%d", (int)(number < most ? number : most));
        break;
    case PARAMETER_SWITCH:
        if (span_is_true(value) || span_is(value, "true"))
            *text = STR("true");
        else if (!span_is_false(value) && !span_is(value, "false"))
            return error_set(err, "'%s' must be true or false", parameter->name);
        break;
    }
    return 0;
}

static int read_arguments(struct arguments *arguments, struct span given, struct error *err)
{
    const struct mcp_tool *tool = arguments->tool;
    for (size_t i = 0; tool->parameters[i].name; i++) {
        const struct mcp_parameter *parameter = &tool->parameters[i];
        struct span value = span_get(given, parameter->name);
        struct str *text = &arguments->values[i];
        if (span_given(value) && !span_is(value, "") &&
            read_value(&arguments->arena, parameter, value, text, err) < 0)
            return -1;
        if (str_trim(*text).len == 0)
            *text = STR_EMPTY;
        if (parameter->is_required && text->len == 0)
            return error_set(err, "'%s' is required", parameter->name);
        if (text->len > TEXT_MAX_BYTES && !tool->takes_sql)
            return error_set(err, "'%s' is longer than %d bytes", parameter->name, TEXT_MAX_BYTES);
    }
    return 0;
}

/* Takes an argument out, for the bridge to send in its own way. */
static struct str take(struct arguments *arguments, const char *name)
{
    struct str value = STR_EMPTY;
    for (size_t i = 0; arguments->tool->parameters[i].name; i++) {
        if (str_is(str_of(arguments->tool->parameters[i].name), name)) {
            value = arguments->values[i];
            arguments->values[i] = STR_EMPTY;
        }
    }
    return value;
}

static void add_if_any(struct buf *form, const char *name, struct str value)
{
    if (value.len > 0)
        form_add(form, name, value);
}

static struct str root_of(struct arena *arena, struct str folder)
{
    return str_or(repository_above(arena, folder, 1), folder);
}

static struct str folder_named(struct arena *arena, struct str path, struct str cwd)
{
    if (path.len == 0 || str_is(path, "."))
        return cwd;
    if (str_starts(path, "/"))
        return path;
    if (str_starts(path, "./"))
        path = str_skip(path, 2);
    return arena_printf(arena, "%.*s/%.*s", STR_ARG(cwd), STR_ARG(path));
}

/* Codex names its session. Claude Code names the tool call, which its hook has announced; the
 * session id in its environment is stale after /clear and --continue. */
static void add_session(struct buf *form, struct arguments *arguments, struct span meta,
                        const struct mcp_caller *caller, struct str cwd)
{
    struct arena *arena = &arguments->arena;
    struct str session = take(arguments, "session_id");
    bool is_elsewhere = !path_within(cwd, caller->cwd) && !path_within(caller->cwd, cwd);
    if (session.len == 0 && !is_elsewhere) {
        session = span_text(arena, span_get(meta, "sessionId"));
        add_if_any(form, "tool_use_id", span_text(arena, span_get(meta, "claudecode/toolUseId")));
    }
    add_if_any(form, "session_id", session);
    add_if_any(form, "agent", str_of(caller->agent_source));
}

static void add_project(struct buf *form, struct arguments *arguments,
                        const struct mcp_caller *caller)
{
    struct str project = take(arguments, "project");
    if (project.len == 0 || str_is(project, "."))
        project = root_of(&arguments->arena, caller->cwd);
    form_add(form, "project", project);
    add_if_any(form, "caller", str_of(caller->agent_source));
}

static void add_query(struct buf *target, struct arguments *arguments, struct span meta,
                      const struct mcp_caller *caller)
{
    const struct mcp_tool *tool = arguments->tool;
    struct buf form = BUF_INIT;
    struct str cwd = folder_named(&arguments->arena, take(arguments, "cwd"), caller->cwd);
    form_add(&form, "cwd", cwd);
    if (tool->context == CONTEXT_SESSION)
        add_session(&form, arguments, meta, caller, cwd);
    if (tool->context == CONTEXT_PROJECT)
        add_project(&form, arguments, caller);
    for (size_t i = 0; tool->parameters[i].name; i++)
        add_if_any(&form, tool->parameters[i].name, arguments->values[i]);
    buf_printf(target, "?%s", buf_cstr(&form));
    buf_release(&form);
}

static void add_body(struct buf *body, const struct arguments *arguments)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    for (size_t i = 0; arguments->tool->parameters[i].name; i++)
        write_text_if_any(&out, arguments->tool->parameters[i].name, arguments->values[i]);
    write_close(&out, '}');
    buf_add_str(body, buf_str(&out.text));
    buf_release(&out.text);
}

int mcp_add_request(struct buf *target, struct buf *body, const struct mcp_tool *tool,
                    struct span params, const struct mcp_caller *caller, struct error *err)
{
    struct arguments arguments = {.tool = tool};
    int rc = read_arguments(&arguments, span_get(params, "arguments"), err);
    buf_add_cstr(target, tool->route);
    if (rc == 0 && tool->takes_sql)
        add_body(body, &arguments);
    else if (rc == 0)
        add_query(target, &arguments, span_get(params, "_meta"), caller);
    arena_release(&arguments.arena);
    return rc;
}
