#include "budget_hook.h"

#include "tma1/agents/agent.h"
#include "tma1/base/clock.h"

static struct span payload_of(const struct envelope *hook)
{
    return (struct span){hook->body.ptr, hook->body.len};
}

static struct str event_of(const struct envelope *hook)
{
    return span_raw(hook_event_name(payload_of(hook)));
}

static struct spender spender_of(struct api *api, const struct envelope *hook, struct arena *arena)
{
    struct span session, cwd;
    SPAN_PICK(payload_of(hook), {"session_id", &session}, {"cwd", &cwd});
    struct spender spender = {hook->source, span_text(arena, session), span_text(arena, cwd)};
    const struct project_view *project =
        spender.cwd.len > 0 ? sensors_project(api->sensors, spender.cwd, clock_now_ms()) : NULL;
    if (project)
        spender.project_root = arena_copy(arena, project->root);
    return spender;
}

void budget_hook_add_stop(struct buf *reason, struct api *api, const struct envelope *hook)
{
    /* Stop is here because a finding that blocked it would make the agent go on. */
    static const char *const events[] = {"UserPromptSubmit",   "PreToolUse", "PostToolUse",
                                         "PostToolUseFailure", "Stop",       NULL};
    if (!keeper_has_budgets(api->keeper) || !str_is_any(event_of(hook), events))
        return;
    struct arena arena = {0};
    struct spender spender = spender_of(api, hook, &arena);
    keeper_add_stop(reason, api->keeper, &spender);
    arena_release(&arena);
}

/* Codex refuses the whole of an answer to PreToolUse that has `continue`. */
static bool ends_turns(const struct envelope *hook)
{
    return str_is(hook->source, "claude_code");
}

bool budget_hook_can_stop(const struct envelope *hook)
{
    struct str event = event_of(hook);
    return str_starts(event, "PostToolUse") ? ends_turns(hook) : !str_is(event, "Stop");
}

void budget_hook_reply_stop(struct http_request *request, const struct envelope *hook,
                            struct str reason)
{
    struct str event = event_of(hook);
    struct writer out = {0};
    write_open(&out, NULL, '{');
    if (str_is(event, "UserPromptSubmit")) {
        write_text(&out, "decision", STR("block"));
        write_text(&out, "reason", reason);
    } else if (ends_turns(hook)) {
        write_bool(&out, "continue", false);
        write_text(&out, "stopReason", reason);
    }
    if (str_is(event, "PreToolUse")) {
        write_open(&out, "hookSpecificOutput", '{');
        write_text(&out, "hookEventName", event);
        write_text(&out, "permissionDecision", STR("deny"));
        write_text(&out, "permissionDecisionReason", reason);
        write_close(&out, '}');
    }
    write_close(&out, '}');
    http_reply(request, 200, JSON_TYPE "; charset=utf-8", buf_str(&out.text));
    buf_release(&out.text);
}

void budget_hook_add_notices(struct buf *text, struct api *api, const struct envelope *hook)
{
    static const char *const events[] = {"SessionStart", "UserPromptSubmit", "PostToolUse",
                                         "PostToolUseFailure", NULL};
    if (!keeper_has_budgets(api->keeper) || !api->config->injects ||
        !str_is_any(event_of(hook), events) ||
        span_raw(span_get(payload_of(hook), "agent_id")).len > 0)
        return;
    struct arena arena = {0};
    struct spender spender = spender_of(api, hook, &arena);
    keeper_add_notices(text, api->keeper, &spender);
    arena_release(&arena);
}
