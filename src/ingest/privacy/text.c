#include "tma1/ingest/privacy.h"

void tool_drop_text(struct tool *tool)
{
    tool->command = STR_EMPTY;
    tool->patch = STR_EMPTY;
    tool->error_signature = STR_EMPTY;
    tool->failed_tests = STR_EMPTY;
    tool->error_places = STR_EMPTY;
}

/* Names what stays, so that a text added to events later is dropped too. */
static struct event without_text(const struct event *event)
{
    return (struct event){
        .id = event->id,
        .type = event->type,
        .subject = event->subject,
        .tool_name = event->tool_name,
        .tool_use_id = event->tool_use_id,
        .agent_type = event->agent_type,
        .notification_type = event->notification_type,
        .transcript_path = event->transcript_path,
        .conversation_id = event->conversation_id,
        .permission_mode = event->permission_mode,
        .file_path = event->file_path,
    };
}

void record_drop_text(struct record *record)
{
    switch (record->kind) {
    case RECORD_ACTIVITY:
        record->activity.title = STR_EMPTY;
        break;
    case RECORD_CALL:
        record->call.error = STR_EMPTY;
        break;
    case RECORD_TOOL:
        tool_drop_text(&record->tool);
        break;
    case RECORD_MESSAGE:
        record->message.content = STR_EMPTY;
        break;
    case RECORD_EVENT:
        record->event = without_text(&record->event);
        break;
    case RECORD_LIMIT:
    case RECORD_COUNTER:
        break;
    }
}

bool column_is_plain(struct str column)
{
    static const char *const ids[] = {
        "source_record_id", "session_id", "conversation_id", "agent_id",
        "tool_use_id",      "run_id",     "git_sha",         NULL,
    };
    static const char *const names[] = {
        "host",       "user",     "agent_source", "agent_type",   "tool_name",
        "project",    "language", "frameworks",   "build_system", "test_framework",
        "limit_name", "plan",     NULL,
    };
    static const char *const keywords[] = {
        "kind",        "severity",    "channel",           "event_type",      "stream",
        "change_type", "attribution", "notification_type", "permission_mode", NULL,
    };
    static const char *const paths[] = {
        "project_root",   "tree",
        "root",           "cwd",
        "file_path",      "related_files",
        "key_files",      "transcript_path",
        "tool_file_path", NULL,
    };
    return str_is_any(column, ids) || str_is_any(column, names) || str_is_any(column, keywords) ||
           str_is_any(column, paths);
}
