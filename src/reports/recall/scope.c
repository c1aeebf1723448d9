/* Which sessions a project argument means. */
#include "parts.h"

#include "tma1/base/clock.h"
#include "tma1/store/sql.h"

#include <ctype.h>

#define SCOPE_SESSIONS_MAX 2000

int64_t recall_since_ms(const struct recall_scope *scope)
{
    if (scope->since_min > scope->now_ms / MS_PER_MINUTE)
        return 0;
    return scope->now_ms - scope->since_min * MS_PER_MINUTE;
}

/* With forward slashes, and none at the end. */
static void add_plain_path(struct buf *out, struct str path)
{
    while (str_ends(path, "/") || str_ends(path, "\\"))
        path.len--;
    buf_add_str(out, path);
    for (size_t i = 0; i < out->len; i++) {
        if (out->data[i] == '\\')
            out->data[i] = '/';
    }
}

static bool is_absolute(struct str plain)
{
    bool has_drive = plain.len >= 2 && isalpha((unsigned char)plain.ptr[0]) && plain.ptr[1] == ':';
    return plain.len == 0 || plain.ptr[0] == '/' || has_drive;
}

static void add_agent_condition(struct buf *sql, const struct recall_scope *scope)
{
    if (scope->agent_source[0] == '\0')
        return;
    buf_add_char(sql, ' ');
    SQL_RENDER(sql, "reports/recall#of_agent", SQL_ARG_TEXT("agent", str_of(scope->agent_source)));
}

void recall_add_scope_query(struct buf *sql, const struct recall_scope *scope)
{
    if (scope->project.len == 0)
        return;
    struct buf path = BUF_INIT, conditions = BUF_INIT;
    add_plain_path(&path, scope->project);
    SQL_RENDER(&conditions,
               is_absolute(buf_str(&path)) ? "reports/recall#under" : "reports/recall#named",
               SQL_ARG_TEXT("project", buf_str(&path)));
    add_agent_condition(&conditions, scope);
    SQL_RENDER(sql, "reports/recall#scope", SQL_ARG_INT("since", recall_since_ms(scope)),
               SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
               SQL_ARG_INT("limit", SCOPE_SESSIONS_MAX + 1));
    buf_release(&conditions);
    buf_release(&path);
}

struct narrowing recall_narrow(struct arena *arena, const struct recall_scope *scope,
                               struct str body)
{
    struct narrowing narrowing = {0};
    struct buf ids = BUF_INIT, conditions = BUF_INIT;
    struct span_cursor rows = result_rows(body);
    struct span id;
    for (size_t count = 0; result_next_row(&rows, &id, 1); count++) {
        narrowing.is_truncated = count >= SCOPE_SESSIONS_MAX;
        if (!narrowing.is_truncated)
            sql_add_to_list(&ids, span_text(arena, id));
    }
    narrowing.is_empty = scope->project.len > 0 && ids.len == 0;
    if (ids.len > 0)
        SQL_RENDER(&conditions, "reports/recall#among", SQL_ARG_FRAGMENT("ids", buf_str(&ids)));
    add_agent_condition(&conditions, scope);
    narrowing.conditions = arena_take(arena, &conditions);
    buf_release(&ids);
    return narrowing;
}
