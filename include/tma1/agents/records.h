/* The records that every agent's hooks, files and OTLP are turned into. Nothing after this point
 * knows an agent's format or tool names.
 *
 * A record says only what its source knows; the ledger merges those that share an id. Its texts
 * are valid UTF-8, masked and capped, and live as long as the batch. The values of the enums are
 * stored in the ledger, and their order decides merges. */
#ifndef TMA1_AGENTS_RECORDS_H
#define TMA1_AGENTS_RECORDS_H

#include "tma1/base/arena.h"
#include "tma1/base/hash.h"
#include "tma1/base/json.h"

#define ID_MAX 1024
#define NAME_MAX_BYTES 256
#define PATH_MAX_BYTES 4096
#define MESSAGE_MAX 32768
#define TOOL_INPUT_MAX 2048
#define TOOL_RESULT_MAX 4096
#define ERROR_SUMMARY_MAX 400

/* A number that may be unknown. A zeroed one is. */
struct maybe {
    bool known;
    int64_t value;
};

#define KNOWN(number) ((struct maybe){true, (number)})

/* How far a source is trusted for a record's time and owner. */
enum rank {
    RANK_COPY = 1, /* repeated in the file of a fork */
    RANK_OTLP,
    RANK_HOOK,
    RANK_FILE, /* the file of the session that did it */
};

struct origin {
    struct str agent_source;
    struct str session_id;
    struct str agent_id; /* the subagent; empty for the main thread */
    struct str cwd;
    struct str branch;
    int64_t time_ms;
    int64_t rank;
    int64_t file_created_ms; /* of two files that hold the same line, the older made it */
};

enum title_rank {
    TITLE_STAND_IN,
    TITLE_HOOKED_PROMPT, /* the first that a hook gave, which may not be the session's first */
    TITLE_FIRST_PROMPT,
    TITLE_GENERATED,
    TITLE_CHOSEN,
};

enum session_state {
    SESSION_RUNNING = 1,
    SESSION_WAITING, /* for the user's permission */
    SESSION_IDLE,
    SESSION_ENDED,
};

/* A session was active at the origin's time. */
struct activity {
    struct str parent_id; /* the session it was forked from */
    struct str thread_id; /* another id under which sources report this session's work */
    struct str title;
    int64_t title_rank;
    int64_t state;
};

enum call_status {
    CALL_ERROR = 1,
    CALL_CANCELLED,
    CALL_OK,
    CALL_INCOMPLETE, /* answered and billed, but the stream was cut */
    CALL_ADJUSTMENT, /* no call: what a session's total has beyond its calls */
};

/* The buckets are disjoint, except that output includes reasoning. */
struct tokens {
    int64_t input;
    int64_t output;
    int64_t reasoning;
    int64_t cache_read;
    int64_t cache_write;
};

/* Sources that share no id for a call are matched one to one: calls with one match_key may be
 * the same call when their classes differ. */
enum match_class {
    MATCH_OTLP = 1, /* telemetry without an id */
    MATCH_UNJOINED, /* a file's call without the id that OTLP gives it; matches only OTLP */
    MATCH_FILE,     /* a file's call without an id */
    MATCH_IDENTIFIED,
};

/* For an agent whose sources report the same calls with nothing to join them by. Only the calls
 * of the highest standing that has been seen count. */
enum standing {
    STANDING_COUNTER = 1,
    STANDING_SUM,
    STANDING_CALL,
    STANDING_FILE,
};

struct call {
    struct str id;         /* may be empty when request_id is not */
    struct str request_id; /* joins a source that lacks `id` */
    struct str model;
    struct str purpose; /* empty for a turn of the conversation */
    struct str speed;   /* "fast", "ultrafast" or empty */
    struct str error;
    int64_t status;
    int64_t http_status;
    struct tokens tokens;
    int64_t cache_write_long;
    int64_t web_searches;
    int64_t us_only;
    int64_t context_tokens; /* 0 when it is the sum of the three prompt buckets */
    int64_t context_window;
    struct maybe duration_ms;
    struct maybe ttft_ms;
    struct maybe reported_cost; /* billionths of a dollar */
    int64_t match_key;          /* 0 when ids suffice */
    int64_t match_class;
    /* The source does not give all of its counts. A prompt (all three buckets) or an output that
     * is 0 is then unknown, and so is the cost, unless a total of the session covers the call. */
    int64_t lacks_counts;
    int64_t standing; /* not stored; 0 for an agent whose sources can be joined */
};

enum tool_kind {
    TOOL_OTHER,
    TOOL_READ,
    TOOL_EDIT,
    TOOL_SHELL,
    TOOL_SEARCH,
    TOOL_WEB,
    TOOL_AGENT,
    TOOL_MCP,
};

/* Some sources cannot see a failure, so the greatest outcome wins. */
enum outcome {
    OUTCOME_RUNNING,
    OUTCOME_OK,
    OUTCOME_FAILED,
    OUTCOME_INTERRUPTED,
    OUTCOME_DENIED,
};

/* What the store calls each. Both end with NULL. */
extern const char *const tool_kind_names[];
extern const char *const outcome_names[];

/* What a command's output says of it, whatever its exit code. */
enum verdict {
    VERDICT_NONE,
    VERDICT_ERRORS,     /* it holds errors, which only a true exit code of 0 excuses */
    VERDICT_FAILED,     /* it says that a build or test failed */
    VERDICT_UNFINISHED, /* the command never ran, or went on in the background */
    VERDICT_COUNT,
};

/* What the store calls each; "" for VERDICT_NONE. */
extern const char *const verdict_names[VERDICT_COUNT];

/* The start of a tool call, its end, or both. */
struct tool {
    struct str id;
    struct str name;
    int64_t kind;
    struct str files; /* a JSON array */
    struct str command;

    int64_t edit_rank; /* from detail_rank */
    struct str patch;
    struct maybe lines_added;
    struct maybe lines_removed;

    int64_t end_rank; /* from detail_rank */
    int64_t outcome;
    int64_t end_ms;
    struct maybe exit_code;
    struct maybe duration_ms;
    struct maybe result_bytes;
    struct str error_signature;
    struct str failed_tests; /* a JSON array */
    struct str error_places; /* likewise, of "path" or "path:line" */
    int64_t verdict;
};

enum message_type {
    MESSAGE_USER,
    MESSAGE_ASSISTANT,
    MESSAGE_THINKING,
    MESSAGE_TOOL_USE,
    MESSAGE_TOOL_RESULT,
    MESSAGE_USAGE,
};

struct message {
    struct str id;
    enum message_type type;
    bool from_person;   /* a prompt, not text that the agent put in the user's mouth */
    bool may_be_copied; /* a fork's file can repeat it, with the same id and time */
    bool is_retold;     /* other reports of it have the same id, and perhaps another time */
    bool failed;        /* of a tool result */
    struct str content;
    struct str model;
    struct str tool_name; /* when empty, taken from the tool call */
    struct str tool_use_id;
};

/* A hook, or what a transcript shows that a hook would have. */
struct event {
    struct str id;
    struct str type;
    struct str subject; /* events of one subject are one event seen twice; may be empty */
    struct str tool_name;
    struct str tool_input;
    struct str tool_result;
    struct str tool_use_id;
    struct str agent_type;
    struct str notification_type;
    struct str message;
    struct str transcript_path;
    struct str conversation_id;
    struct str permission_mode;
    struct str metadata;
    struct str file_path;
    struct str command;
    struct str injected; /* what tma1 answered */
};

/* One window of a plan's usage limits. */
struct limit {
    struct str name;
    struct str plan;
    double used_percent;
    int64_t window_minutes;
    int64_t resets_at_ms;
};

/* One data point of a session's token counter. With RANK_FILE it is the session's total for one
 * model up to the origin's time. What it has beyond the calls becomes an adjustment. */
struct counter {
    struct hash point; /* the same for a point sent again, and for each of a cumulative run */
    struct str model;
    struct tokens tokens;
};

enum record_kind {
    RECORD_ACTIVITY,
    RECORD_CALL,
    RECORD_TOOL,
    RECORD_MESSAGE,
    RECORD_EVENT,
    RECORD_LIMIT,
    RECORD_COUNTER,
};

struct record {
    struct record *next;
    enum record_kind kind;
    struct origin origin;
    union {
        struct activity activity;
        struct call call;
        struct tool tool;
        struct message message;
        struct event event;
        struct limit limit;
        struct counter counter;
    };
};

/* The latest records of a batch, while a decoder may still take them back. */
struct draft {
    uint64_t subject;
    struct record *before;
    const struct record *last;
};

/* A batch, in the order its records were added. A zeroed one is empty. */
struct records {
    struct record *first;
    struct record *last;
    struct arena arena;
    struct buf scratch;
    struct draft draft;
};

/* Frees the records and their texts; the batch can be used again. */
void records_release(struct records *records);
/* The same, keeping some memory for the next records. */
void records_clear(struct records *records);
/* Drops the records after `last`, or all of them when that is NULL. */
void records_cut_after(struct records *records, struct record *last);
/* Adds a zeroed record for the caller to fill in. */
struct record *records_add(struct records *records, enum record_kind kind,
                           const struct origin *origin);

/* These give a text that lives as long as the batch. An id, name or path is kept as it is; */
struct str records_name(struct records *records, struct span string, size_t max_bytes);
struct str records_hash(struct records *records, struct hash hash);
/* anything else is masked, then cut. */
struct str records_text(struct records *records, struct span string, size_t max_bytes);
struct str records_json(struct records *records, struct span value, size_t max_bytes);
struct str records_copy(struct records *records, struct str text, size_t max_bytes);

/* Whether it is one of those that gateways number from 0 in each conversation: "call_3",
 * "functions.Bash:3". */
bool tool_id_is_numbered(struct str id);
/* Orders origins by how well they know a record's time and owner: negative when `a` is better. */
int origin_compare(const struct origin *a, const struct origin *b);
/* Ranks part of a tool call: by its source, and within one by whether it is a structured report
 * rather than something read out of text. */
int64_t detail_rank(const struct origin *origin, bool structured);

#endif
