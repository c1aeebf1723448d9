/* Chats of VS Code: a document, or a log of changes to one. A request is one turn of the user's. */
#ifndef TMA1_AGENTS_EDITORS_VSCODE_H
#define TMA1_AGENTS_EDITORS_VSCODE_H

#include "chat.h"

/* Appends the document that a log leads to, which is nothing for a log without a whole line. Lines
 * that cannot be applied are added to `*skipped`. */
int vscode_replay(struct str log, struct buf *document, int64_t *skipped, struct error *err);
/* Adds the thoughts, texts and tool calls of a turn that has ended. Returns whether it has any. */
bool vscode_read_reply(const struct dialogue *turn, struct span request);

#endif
