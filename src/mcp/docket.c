#include "docket.h"

#include "tma1/base/clock.h"
#include "tma1/knowledge/docket.h"

#include <pthread.h>

#define REVIEW "observations"

bool mcp_is_docket_call(const struct operation *operation, struct span params)
{
    struct str what = span_raw(span_get(span_get(params, "arguments"), "what"));
    struct str name = str_of(operation->name);
    return str_is(name, "observe") ||
           (str_is(name, "list") && str_is_nocase(str_trim(what), REVIEW));
}

static int ask(struct docket_call call, const struct operation *operation, struct span given,
               struct writer *out, struct error *err)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    struct arena arena = {0};
    struct arguments arguments;
    call.arguments = &arguments;
    int rc = arguments_read(&arguments, operation->parameters, given, &arena, err);
    if (rc == 0 && !operation->writes)
        rc = arguments_read(&arguments, operation_named(STR(REVIEW))->parameters,
                            arguments_of_listing(&arguments), &arena, err);
    if (rc == 0) {
        pthread_mutex_lock(&one_at_a_time);
        call.now_ms = clock_now_ms();
        rc = operation->writes ? docket_observe(&call, out, err) : docket_review(&call, out, err);
        pthread_mutex_unlock(&one_at_a_time);
    }
    arena_release(&arena);
    return rc;
}

int mcp_answer_from_docket(struct buf *text, const struct mcp_options *options, struct span params,
                           const struct mcp_caller *caller, struct span found, struct error *err)
{
    const struct operation *operation = operation_named(span_raw(span_get(params, "name")));
    const struct knowledge_config settings = mcp_knowledge_settings(options, found);
    struct config config;
    if (operation_check_feature(operation, &settings, err) < 0 ||
        options->load_config(&config, err) < 0)
        return -1;
    struct arena arena = {0};
    const struct docket_call call = {
        .docket = &config.docket,
        .agent = str_or(str_of(caller->agent_source), str_of(caller->client)),
        .session = str_or(span_text(&arena, span_get(span_get(params, "_meta"), "sessionId")),
                          span_text(&arena, span_get(found, "session_id"))),
        .cwd = caller->cwd,
        .max_bytes = MCP_RESULT_MAX_BYTES,
    };
    struct writer out = {0};
    write_open(&out, NULL, '{');
    int rc = ask(call, operation, span_get(params, "arguments"), &out, err);
    write_close(&out, '}');
    if (rc == 0)
        mcp_add_fitted(text, (struct span){out.text.data, out.text.len}, &(struct cutting){0},
                       MCP_RESULT_MAX_BYTES);
    buf_release(&out.text);
    arena_release(&arena);
    config_release(&config);
    return rc;
}
