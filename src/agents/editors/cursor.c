/* Finds the chats of Cursor's editor. One database holds every chat and each of its messages, the
 * "bubbles", under a key; the folder of a chat is listed in one of three places. */
#include "cursor.h"

#include "tma1/base/fs.h"

#define EDITOR_FOLDERS "globalStorage|workspaceStorage/*"

static const struct agent_root roots[] = {
    XDG_CONFIG_ROOT("Cursor/User", EDITOR_FOLDERS),
    MACOS_APP_ROOT("Cursor/User", EDITOR_FOLDERS),
    {"CURSOR_CONFIG_DIR", ".cursor", "chats", "*/*"},
    XDG_CONFIG_ROOT("cursor/chats", "*/*"),
    {0},
};

static const char *const tables[] = {
    "cursorDiskKV", "composerHeaders", "ItemTable", "meta", "blobs", NULL,
};

/* What the bubbles of one chat share, so that it is looked up once. */
struct known_chat {
    bool is_loaded;
    int64_t created_ms;
    char parent_id[ID_MAX];
    char folder[PATH_MAX_BYTES];
    char model[NAME_MAX_BYTES];
    uint64_t turn; /* the hash of the id of the prompt that names turn_model */
    char turn_model[NAME_MAX_BYTES];
};

static bool is_database(struct str path)
{
    return str_is(path_base(path), "state.vscdb") || str_is(path_base(path), "store.db");
}

static struct str folder_of(const struct transcript *file, struct span header,
                            struct str workspace_id, struct records *out)
{
    struct span workspace = span_get(header, "workspaceIdentifier");
    struct str folder = chat_path(out, span_get(workspace, "uri"));
    workspace_id = str_or(workspace_id, span_raw(span_get(workspace, "id")));
    if (folder.len > 0 || workspace_id.len == 0 || str_contains(workspace_id, "/"))
        return folder;
    struct str relative = arena_printf(&out->arena, "../workspaceStorage/%.*s/workspace.json",
                                       STR_ARG(str_head(workspace_id, NAME_MAX_BYTES)));
    return chat_workspace(file, relative.ptr, out);
}

static struct span chat_json(const struct feed_row *at)
{
    return row_json(feed_find(at, "sources/cursor#chat", row_bytes(at->group, "key")), "value");
}

static struct span bubble_json(const struct feed_row *at, struct str id)
{
    struct row_cursor *row =
        DATABASE_QUERY(at->database, "sources/cursor#bubble", row_bytes(at->group, "key"), id);
    row_next(row);
    return row_json(row, "value");
}

static void load(struct transcript *file, const struct feed_row *at, struct span json,
                 struct records *out)
{
    struct known_chat *known = file->state;
    struct row_cursor *row = feed_find(at, "sources/cursor#header", row_bytes(at->group, "key"));
    struct span header = row_json(row, "value");
    known->is_loaded = true;
    chat_time(span_source(span_get(json, "createdAt")), &known->created_ms);
    str_copy(known->model, sizeof(known->model),
             cursor_model(out, chat_get(json, "modelConfig.modelName")));
    const struct span places[] = {header, json};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        remember_name(known->parent_id, sizeof(known->parent_id),
                      chat_get(places[i], "subagentInfo.parentComposerId"), out);
        if (known->folder[0] == '\0')
            str_copy(known->folder, sizeof(known->folder),
                     folder_of(file, places[i], row_bytes(row, "workspaceId"), out));
    }
}

static struct dialogue chat_of(const struct transcript *file, const struct feed_row *at,
                               struct records *out)
{
    const struct known_chat *known = file->state;
    struct dialogue chat = dialogue_in(&cursor_agent, file, out);
    chat_enter(&chat, row_name(at->group, "key", ID_MAX, out),
               arena_copy(&out->arena, str_of(known->parent_id)), known->created_ms);
    chat.origin.cwd = arena_copy(&out->arena, str_of(known->folder));
    chat.model = arena_copy(&out->arena, str_of(known->model));
    return chat;
}

/* The oldest chats hold their bubbles themselves. */
static void read_inline_bubbles(const struct dialogue *chat, struct span bubbles)
{
    struct span bubble;
    struct str turn_id = STR_EMPTY;
    int64_t place = 0;
    for (struct span_cursor at = span_elements(bubbles); span_next_element(&at, &bubble); place++) {
        struct str id = str_or(span_raw(span_get(bubble, "bubbleId")),
                               arena_printf(&chat->out->arena, "%lld", (long long)place));
        if (span_int_or(span_get(bubble, "type"), 0) == 1)
            turn_id = id;
        cursor_read_bubble(chat, bubble, id, turn_id, place);
    }
}

static void read_head(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct span json = chat_json(at);
    struct span bubbles = span_get(json, "conversation");
    size_t listed = span_count(span_get(json, "fullConversationHeadersOnly"));
    /* Each tab that was opened is a chat. */
    if (listed + span_count(bubbles) == 0)
        return;
    load(file, at, json, out);
    struct dialogue chat = chat_of(file, at, out);
    chat_announce(&chat, file->path, chat_text(out, span_get(json, "name")), TITLE_GENERATED);
    if (listed == 0)
        read_inline_bubbles(&chat, bubbles);

    struct span child, children = chat_first(json, "subComposerIds");
    for (struct span_cursor next = span_elements(children); span_next_element(&next, &child);)
        dialogue_activity(&chat)->thread_id = records_name(out, child, ID_MAX);
    if (chat_time(span_source(span_get(json, "lastUpdatedAt")), &chat.origin.time_ms))
        dialogue_activity(&chat);
}

static void read_member(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct known_chat *known = file->state;
    struct str id = row_bytes(at->row, "key");
    if (id.len == 0) {
        read_head(file, at, out);
        return;
    }
    if (!known->is_loaded)
        load(file, at, chat_json(at), out);
    struct str turn_id = row_bytes(at->row, "turn_id");
    if (known->turn != hash_bytes(turn_id)) {
        known->turn = hash_bytes(turn_id);
        str_copy(known->turn_model, sizeof(known->turn_model),
                 cursor_model(out, chat_get(bubble_json(at, turn_id), "modelInfo.modelName")));
    }
    struct dialogue chat = chat_of(file, at, out);
    chat.model = str_or(arena_copy(&out->arena, str_of(known->turn_model)), chat.model);
    cursor_read_bubble(&chat, bubble_json(at, id), id, turn_id, row_int(at->row, "place"));
}

static void read_listed_chat(struct transcript *file, const struct feed_row *at,
                             struct records *out)
{
    struct span header = row_json(at->row, "header");
    struct dialogue chat = dialogue_in(&cursor_agent, file, out);
    chat_enter(&chat, row_name(at->row, "key", ID_MAX, out), STR_EMPTY,
               span_int_or(span_get(header, "createdAt"), 0));
    bool is_global = str_ends(path_parent(file->path), "/globalStorage");
    chat.origin.cwd = is_global ? folder_of(file, header, STR_EMPTY, out)
                                : chat_workspace(file, "workspace.json", out);
    chat_describe(&chat, STR_EMPTY);
}

static const struct feed feeds[] = {
    {"sources/cursor#chats", "sources/cursor#bubbles", read_member, .within = "/globalStorage/",
     .progress = "sources/cursor#progress"},
    {"sources/cursor#global_list", "sources/cursor#listed_chats", read_listed_chat,
     .within = "/globalStorage/", .is_extra = true},
    {"sources/cursor#workspace_list", "sources/cursor#listed_chats", read_listed_chat,
     .within = "/workspaceStorage/"},
    {"sources/cursor#cli_chat", NULL, cursor_read_cli_chat, .within = "/store.db"},
    {0},
};

const struct agent cursor_agent = {
    .name = "cursor",
    .roots = roots,
    .state_size = sizeof(struct known_chat),
    .reader_version = 1,
    .is_database = is_database,
    .tables = tables,
    .feeds = feeds,
};
