/* Codex. A rollout is one thread; a subagent's thread belongs to the session of its root. A call
 * has a response id in new rollouts and in hooks, and none in old rollouts or OTLP. */
#ifndef TMA1_AGENTS_CODEX_H
#define TMA1_AGENTS_CODEX_H

#include "../decode.h"

#define THREAD_ID_SIZE 128
#define RECENT_TEXTS 8
#define RUNNING_COMMANDS 8

/* Whose thread a rollout is, and whether the current line is copied from another. */
struct codex_thread {
    char id[THREAD_ID_SIZE];
    char session_id[THREAD_ID_SIZE];
    char copied_from[THREAD_ID_SIZE]; /* the parent whose history the file repeats */
    char eldest[THREAD_ID_SIZE];      /* the first thread of that history; else `id` */
    char turn_id[THREAD_ID_SIZE];     /* of the current turn, when it is a UUIDv7 */
    char agent_type[NAME_MAX_BYTES + 1];
    int64_t own_from_ordinal; /* 0 when the file does not say */
    int64_t copied_at_ms;
    bool has_copied_call;
    bool is_past_copy; /* long after a burst that held calls */
    bool is_subagent;
    bool inherits_totals; /* the running total starts from another file's */
    bool copying;
    bool copy_ended; /* beyond doubt */
};

struct codex_usage {
    struct tokens total;    /* the running total at the last token_count */
    struct tokens recorded; /* the last token_usage_record, until its token_count comes */
    int64_t restarts;
    int64_t context_window;
    uint64_t limits_hash;
    bool has_total;
    bool has_recorded;
};

/* A command that outlived its call, and is polled through write_stdin. */
struct codex_process {
    int64_t id;
    char call_id[THREAD_ID_SIZE];
};

struct codex_state {
    struct codex_thread thread;
    struct codex_usage usage;
    int64_t last_ms;
    char model[NAME_MAX_BYTES + 1];
    char speed[16];
    char branch[NAME_MAX_BYTES + 1];
    char cwd[PATH_MAX_BYTES + 1];
    bool has_prompt;

    /* Texts seen in one of a message's two forms, and not yet in the other. */
    uint64_t unpaired_texts[RECENT_TEXTS];
    uint32_t next_text;
    struct open_calls calls;
    struct codex_process processes[RUNNING_COMMANDS];
    uint32_t next_process;
};

struct codex_reader {
    struct transcript *file;
    struct codex_state *state;
    struct records *out;
    struct origin origin;
    struct span payload;
    int messages; /* added for this line so far */
};

bool codex_may_hold_numbers(const struct transcript *file, struct str line);
void codex_read_line(struct transcript *file, struct span json, struct records *out);

/* thread.c */
void codex_read_meta(struct codex_reader *reader);
/* Follows the end of a copied history, and sets the reader's origin for the current line. */
void codex_place_line(struct codex_reader *reader, struct span ordinal, struct span turn_id);
/* The thread that made the current line. */
struct str codex_maker(const struct codex_reader *reader);
bool codex_is_surely_own(const struct codex_thread *thread);
struct event *codex_add_event(struct codex_reader *reader, const char *type, struct str subject);
/* The subject under which a hook and a rollout report the same event, or "". */
struct str codex_subject(struct str type, struct str id, struct records *out);

/* calls.c */
void codex_read_record(struct codex_reader *reader);
void codex_read_token_count(struct codex_reader *reader);
void codex_read_turn_error(struct codex_reader *reader, struct span error);
/* Counts as the API gives them, with the cache inside the input. */
struct tokens codex_tokens(struct span usage);
/* Sets a call's buckets from such counts, and the key that matches it across sources. */
void codex_set_usage(struct call *call, struct str thread, struct tokens tokens, int64_t class);

/* messages.c */
struct message *codex_add_message(struct codex_reader *reader, enum message_type type,
                                  struct str content);
void codex_read_message_item(struct codex_reader *reader);
void codex_read_message_event(struct codex_reader *reader, enum message_type type,
                              struct span content);
void codex_read_reasoning(struct codex_reader *reader);

/* tools.c: what a tool call is, for every source */
struct str codex_tool_name(struct str space, struct str name, struct records *out);
/* False for the script that wraps actions in code mode, and for polls of a running command. */
bool codex_is_action(struct str name);
/* `input` is the arguments as JSON text, or a patch. */
void codex_start_tool(struct record *record, struct str input, struct records *out);
/* Ends a tool call from the text that the model got back. Returns the id of the process when
 * the command is still running, and then ends nothing. */
struct maybe codex_end_tool(struct record *record, struct str output, struct records *out);

/* actions.c: the tool calls of a rollout */
void codex_read_tool_call(struct codex_reader *reader);
void codex_read_tool_output(struct codex_reader *reader);
/* `report` is an item_completed's item, or the payload of an older *_end event. */
void codex_read_action(struct codex_reader *reader, struct span report);

/* hooks.c, telemetry.c */
void codex_read_hook(struct span payload, const struct origin *origin, struct event *event,
                     struct records *out);
bool codex_sent_otlp(const struct otlp_item *item);
void codex_read_otlp(const struct otlp_item *item, struct records *out);

#endif
