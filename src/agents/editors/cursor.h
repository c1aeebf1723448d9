/* Cursor's editor and its CLI, which keep their chats in two unrelated kinds of database. */
#ifndef TMA1_AGENTS_EDITORS_CURSOR_H
#define TMA1_AGENTS_EDITORS_CURSOR_H

#include "chat.h"

/* "default" is Cursor's own choice of a model. */
struct str cursor_model(struct records *out, struct span name);
/* Adds one message of the editor's, and its turn's call. `turn_id` names the turn's prompt. */
void cursor_read_bubble(const struct dialogue *chat, struct span bubble, struct str id,
                        struct str turn_id, int64_t place);
void cursor_read_cli_chat(struct transcript *file, const struct feed_row *at, struct records *out);

#endif
