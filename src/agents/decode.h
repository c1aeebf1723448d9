/* What the agents' decoders share. */
#ifndef TMA1_AGENTS_DECODE_H
#define TMA1_AGENTS_DECODE_H

#include "tma1/agents/agent.h"
#include "tma1/agents/derive.h"

extern const struct agent claude_code_agent;
extern const struct agent codex_agent;
extern const struct agent copilot_cli_agent;
extern const struct agent gemini_cli_agent;
extern const struct agent openclaw_agent;
extern const struct agent opencode_agent;
extern const struct agent pi_agent;
extern const struct agent otel_agent;

/* A token count or the like: 0 when it is missing, negative or beyond any real call. */
int64_t count_of(struct span number);
int64_t otlp_count(struct otlp_attributes attributes, const char *key);
struct maybe maybe_of(struct span number);
struct maybe otlp_maybe(struct otlp_attributes attributes, const char *key);
/* Dollars as billionths; unknown when negative or absurd. */
struct maybe cost_of(double dollars);
/* Reads a time stamp between 1970 and 2200. Leaves `*ms` alone when there is none. */
bool time_of(struct span stamp, int64_t *ms);
/* The same for a number of milliseconds. */
bool time_of_number(int64_t number, int64_t *ms);
/* A cost that the agent worked out itself, where 0 means that it had no price. */
struct maybe own_cost_of(struct span dollars);
/* Lets a call be matched with another source's of the same session and counts; a failed one,
 * with any other that failed. */
void call_allow_match(struct call *call, struct str session_id, int64_t match_class);
/* Takes the cache buckets out of an input count that includes them. */
void tokens_exclude_cache(struct tokens *tokens);
/* The integer that `text` starts with. */
struct maybe leading_number(struct str text);

/* The content of a small file, by its path from the transcript's folder, which may start with
 * "../". One folder in it may be `*`, for whichever holds the file. Empty when it cannot be read. A
 * change to it alone is not noticed. */
struct str read_beside(const struct transcript *file, const char *relative, struct records *out);
/* Appends what zstd frames hold. Returns false when they are damaged, or hold more. */
bool add_inflated(struct buf *out, struct str frame, size_t max_bytes);

/* A column as an id, name or path: repaired, cut, and kept as long as the batch. */
struct str row_name(struct row_cursor *row, const char *column, size_t max_bytes,
                    struct records *out);
/* Copies an id, name or path into a decoder's state. Leaves `kept` alone when there is none. */
void remember_name(char *kept, size_t size, struct span string, struct records *out);

/* An attribute as an id or a name. */
struct str otlp_name(struct records *out, struct otlp_attributes attributes, const char *key);
struct origin otlp_origin(const struct agent *agent, const struct otlp_item *item,
                          struct str session_id);

/* Starts a statement with one parameter. NULL unless it gives a row. */
struct row_cursor *feed_find(const struct feed_row *at, const char *name, struct str key);

/* Appends a string, or the `text` members of an array's blocks with a newline between. */
void add_content_text(struct buf *text, struct span content, size_t max_bytes);
struct str content_text(struct records *out, struct span content, size_t max_bytes);
/* A prompt's opening, on one line. */
struct str title_of(struct records *out, struct str prompt);

/* A command given as a string or as an array of words, without a `sh -c` around it. */
struct str command_text(struct records *out, struct span command);
/* Moves `edits` into the tool call, and releases them. */
void tool_set_edits(struct tool *tool, struct edits *edits, int64_t rank, struct records *out);
/* Takes what is worth keeping from a tool's whole output. */
void tool_set_output(struct tool *tool, struct str output, bool is_shell, struct records *out);

/* Adds an event that a transcript implies. */
struct event *add_implied_event(struct records *out, const struct origin *origin, const char *type,
                                struct str subject);
/* The subject of a session's start, which a hook and a transcript both report. */
#define SESSION_START_SUBJECT STR("start")

/* The tool calls that a transcript has started and not yet ended; the oldest are forgotten. */
#define OPEN_CALLS_MAX 32

struct open_calls {
    struct {
        uint64_t id_hash;
        int64_t note;
    } calls[OPEN_CALLS_MAX];
    uint32_t next;
};

/* `note` is not 0. */
void open_calls_add(struct open_calls *open, struct str id, int64_t note);
/* Forgets the call and returns its note, or 0. */
int64_t open_calls_take(struct open_calls *open, struct str id);

#endif
