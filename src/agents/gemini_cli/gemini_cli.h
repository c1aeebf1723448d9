/* Gemini CLI. A chat is a header and messages: one JSON document in older releases, and JSON lines
 * since, where a message is written again, whole, each time it changes. */
#ifndef TMA1_AGENTS_GEMINI_CLI_H
#define TMA1_AGENTS_GEMINI_CLI_H

#include "../genai.h"

#define GEMINI_SAID_MAX 64

struct gemini_state {
    char session_id[NAME_MAX_BYTES + 1];
    char cwd[PATH_MAX_BYTES + 1];
    char project_hash[NAME_MAX_BYTES + 1];
    int64_t last_ms;
    bool has_header;
    /* Hashes of the latest texts and tool calls taken, which later lines repeat. */
    uint64_t said[GEMINI_SAID_MAX];
    uint32_t next_said;
};

void gemini_read_line(struct transcript *file, struct span line, struct records *out);
int gemini_read_document(struct transcript *file, struct str content, struct records *out,
                         struct error *err);
/* Its input includes what was cached, and leaves out the prompts of the server's own tools; its
 * output leaves out thoughts. */
struct tokens gemini_tokens(int64_t input, int64_t tool, int64_t cached, int64_t output,
                            int64_t thoughts);

/* The session in whose folder a subagent's file lies, or "". */
struct str gemini_parent_of(const struct transcript *file);
/* From the files around the chat; "" when they do not say. */
struct str gemini_project_of(const struct transcript *file, struct span hash, struct records *out);
/* Failing that, sets the state's folder to the one above a tool's file that has the hash. */
void gemini_guess_project(const struct transcript *file, struct span calls, struct records *out);

void gemini_start_tool(struct dialogue *dialogue, struct span call);
bool gemini_tool_has_ended(struct span call);
void gemini_end_tool(struct dialogue *dialogue, struct span call);

#endif
