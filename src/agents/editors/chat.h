/* What the editors' readers share. Every text lives as long as the batch. */
#ifndef TMA1_AGENTS_EDITORS_CHAT_H
#define TMA1_AGENTS_EDITORS_CHAT_H

#include "../dialogue.h"
#include "editors.h"

#include "tma1/base/map.h"

/* Messages without a time of their own are dated this far apart, which leaves room for parts. */
#define CHAT_STEP_MS 16

/* The value at a path of names with dots between them. */
struct span chat_get(struct span object, const char *path);
/* The first that is given and not "", of several such paths with spaces between them. */
struct span chat_first(struct span object, const char *paths);
/* For finding many values in one container: an object's members by their names as written, or an
 * array's elements by their `id_member`, unless that is NULL. The first of an id counts. The caller
 * releases the map, with no function for its values. */
struct map chat_index(struct records *out, struct span container, const char *id_member);
struct span chat_find(const struct map *index, struct str id);
/* The JSON that a string holds, or else the value itself. */
struct span chat_unquote(struct records *out, struct span value);
struct span chat_quote(struct records *out, struct str text);
/* The whole of a string, or of an array's `text` blocks. */
struct str chat_text(struct records *out, struct span content);
/* RFC 3339, or a number of seconds or milliseconds. Leaves `*ms` alone when it is neither. */
bool chat_time(struct str stamp, int64_t *ms);

/* The path of a URI, decoded. What is no URI is kept as it is. */
struct str chat_uri_path(struct records *out, struct str uri);
/* The same for a JSON string, or for VS Code's URI object. */
struct str chat_path(struct records *out, struct span uri);
/* The folder in the `workspace.json` of VS Code or a fork, found as read_beside does. */
struct str chat_workspace(const struct transcript *file, const char *relative, struct records *out);

/* Makes the dialogue that of chat `id`, which is a subagent's unless `parent_id` is empty. Of two
 * chats that hold one message, the one created first owns it. */
void chat_enter(struct dialogue *dialogue, struct str id, struct str parent_id, int64_t created_ms);
/* Says that the chat exists, and what it is called. */
void chat_announce(const struct dialogue *chat, struct str path, struct str title, int64_t rank);
/* Offers a folder and a title to a session that is read elsewhere, without creating it. */
void chat_describe(const struct dialogue *chat, struct str title);
/* The dialogue for the part at `place` of an entry: with ids of its own, and as many ms later. */
struct dialogue chat_part(const struct dialogue *entry, int64_t place);
/* The time of message `place` of `count`, in a chat that only says when it was last saved. Ingest
 * keeps the earliest time of a retold message, so each is dated by the first save that held it. */
int64_t chat_saved_time(int64_t saved_ms, size_t place, size_t count);
/* An answered call whose id is made of the dialogue's entry. Without any token it lacks counts. */
struct call chat_call(const struct dialogue *dialogue, struct tokens tokens);
/* The chat's own running total, unless that is 0. */
void chat_total(const struct dialogue *chat, struct tokens tokens);

/* The kind of a tool, by the names that editors give them. */
int64_t chat_tool_kind(struct str name);
/* As dialogue_tool_start, with the editors' names for arguments, which may be JSON in a string.
 * `path`, unless it is empty, stands for the one in them. Returns the tool's kind. */
int64_t chat_tool_start(struct dialogue *dialogue, struct tool_start start, struct str path);
/* As dialogue_tool_end. Unless `is_timed`, the time since the start is not its duration. */
void chat_tool_end(struct dialogue *dialogue, struct tool_end end, bool is_timed);
/* The number after `label` in the opening of a command's output. */
struct maybe chat_exit_code(struct str output, const char *label);

#endif
