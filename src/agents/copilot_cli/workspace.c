/* workspace.yaml, beside a session's events: flat keys, one to a line. */
#include "copilot_cli.h"

#include <string.h>

/* Empty for a value that takes several lines. */
static struct str value_of(struct str yaml, const char *key)
{
    struct str line;
    while (str_split(&yaml, '\n', &line)) {
        if (!str_starts(line, key))
            continue;
        struct str value = str_trim(str_skip(line, strlen(key)));
        if (str_starts(value, "|") || str_starts(value, ">") || str_starts(yaml, " "))
            return STR_EMPTY;
        bool is_quoted = value.len >= 2 && (value.ptr[0] == '"' || value.ptr[0] == '\'');
        return is_quoted ? (struct str){value.ptr + 1, value.len - 2} : value;
    }
    return STR_EMPTY;
}

void copilot_read_workspace(struct copilot_event *event)
{
    struct records *out = event->dialogue.out;
    struct str yaml = read_beside(event->file, "workspace.yaml", out);
    if (!str_equal(copilot_session_id(value_of(yaml, "id:"), out),
                   event->dialogue.origin.session_id))
        return;
    /* The oldest events name no folder. */
    struct origin *origin = &event->dialogue.origin;
    origin->cwd = str_or(origin->cwd, records_copy(out, value_of(yaml, "cwd:"), PATH_MAX_BYTES));
    struct str name = str_or(value_of(yaml, "name:"), value_of(yaml, "summary:"));
    *dialogue_activity(&event->dialogue) = (struct activity){
        .title = title_of(out, records_copy(out, name, NAME_MAX_BYTES)),
        .title_rank =
            str_is(value_of(yaml, "user_named:"), "true") ? TITLE_CHOSEN : TITLE_GENERATED,
    };
}
