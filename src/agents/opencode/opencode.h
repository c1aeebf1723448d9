/* OpenCode. Sessions hold messages and messages hold parts, as rows of a database or, in older
 * releases, as a file each. An assistant's message is one model call, and a subagent is a session
 * with a parent. */
#ifndef TMA1_AGENTS_OPENCODE_H
#define TMA1_AGENTS_OPENCODE_H

#include "../genai.h"

#define OPENCODE_DEPTH_MAX 16

/* Its texts live as long as the batch. */
struct opencode_session {
    struct str id;
    struct str root_id; /* its furthest ancestor, or itself */
    struct str directory;
    struct str title;
    struct str version;
    int64_t created_ms;
};

struct opencode_reader {
    const struct transcript *file;
    struct records *out;
    struct opencode_session session;
    struct database *database; /* NULL among the files */
};

/* Whether OpenCode wrote the message itself, as it does to start a command's subagent. */
bool opencode_is_own_message(const struct opencode_reader *reader, struct str id);

void opencode_read_session(const struct opencode_reader *reader);
void opencode_read_message(const struct opencode_reader *reader, struct str id,
                           struct span message);
void opencode_read_part(const struct opencode_reader *reader, struct str id, struct span part,
                        struct span message);

extern const struct feed opencode_feeds[];
int opencode_read_document(struct transcript *file, struct str content, struct records *out,
                           struct error *err);

#endif
