#include "history.h"

#include "tma1/base/fs.h"
#include "tma1/store/result.h"

#include <stdlib.h>
#include <string.h>

/* Every statement's rows start with these. */
enum {
    TS,
    AGENT_SOURCE,
    SESSION_ID,
    AGENT_ID,
    CELLS_MAX = 20
};

/* One thing that happened, and the hook that it would have been. */
struct happening {
    int64_t time_ms;
    size_t order;
    struct record record;
    struct str root;
    struct str changed_path;
    enum occasion occasion;
};

struct stretch {
    struct arena arena;
    struct happening *items;
    size_t count;
    size_t capacity;
};

static struct happening *add_happening(struct stretch *stretch, const struct span cells[],
                                       enum record_kind kind)
{
    stretch->items =
        xgrow(stretch->items, &stretch->capacity, stretch->count + 1, sizeof(*stretch->items));
    struct happening *added = &stretch->items[stretch->count];
    memset(added, 0, sizeof(*added));
    added->time_ms = span_int_or(cells[TS], 0);
    added->order = stretch->count++;
    added->record.kind = kind;
    added->record.origin = (struct origin){
        .agent_source = span_text(&stretch->arena, cells[AGENT_SOURCE]),
        .session_id = span_text(&stretch->arena, cells[SESSION_ID]),
        .agent_id = span_text(&stretch->arena, cells[AGENT_ID]),
        .time_ms = added->time_ms,
    };
    return added;
}

static int64_t index_among(struct span name, const char *const names[], size_t most)
{
    for (size_t i = 0; i < most && names[i]; i++) {
        if (span_is(name, names[i]))
            return (int64_t)i;
    }
    return 0;
}

static void add_tool(struct stretch *stretch, const struct span cells[])
{
    enum {
        ID = AGENT_ID + 1,
        NAME,
        KIND,
        CWD,
        ROOT,
        FILES,
        COMMAND,
        OUTCOME,
        EXIT_CODE,
        DURATION,
        RESULT_BYTES,
        SIGNATURE,
        TESTS,
        PLACES,
        VERDICT
    };
    struct arena *arena = &stretch->arena;
    struct happening *start = add_happening(stretch, cells, RECORD_TOOL);
    start->root = span_text(arena, cells[ROOT]);
    start->record.origin.cwd = span_text(arena, cells[CWD]);
    struct tool tool = {
        .id = span_text(arena, cells[ID]),
        .name = span_text(arena, cells[NAME]),
        .kind = index_among(cells[KIND], tool_kind_names, SIZE_MAX),
        .files = span_text(arena, cells[FILES]),
        .command = span_text(arena, cells[COMMAND]),
    };
    start->record.tool = tool;
    start->occasion = tool.kind == TOOL_EDIT ? OCCASION_BEFORE_EDIT : OCCASION_NONE;
    tool.outcome = index_among(cells[OUTCOME], outcome_names, SIZE_MAX);
    if (tool.outcome == OUTCOME_RUNNING)
        return;
    tool.end_ms = start->time_ms + span_int_or(cells[DURATION], 0);
    tool.exit_code.known = span_int(cells[EXIT_CODE], &tool.exit_code.value);
    tool.result_bytes.value = span_int_or(cells[RESULT_BYTES], 0);
    tool.error_signature = span_text(arena, cells[SIGNATURE]);
    tool.failed_tests = span_text(arena, cells[TESTS]);
    tool.error_places = span_text(arena, cells[PLACES]);
    tool.verdict = index_among(cells[VERDICT], verdict_names, VERDICT_COUNT);
    struct origin origin = start->record.origin;
    struct happening *end = add_happening(stretch, cells, RECORD_TOOL);
    end->time_ms = tool.end_ms;
    end->record.origin = origin;
    end->record.tool = tool;
    end->occasion = OCCASION_AFTER_TOOL;
}

static void add_call(struct stretch *stretch, const struct span cells[])
{
    enum {
        ROOT = AGENT_ID + 1,
        CONTEXT_TOKENS,
        CONTEXT_WINDOW,
        STATUS
    };
    struct happening *added = add_happening(stretch, cells, RECORD_CALL);
    added->root = span_text(&stretch->arena, cells[ROOT]);
    added->record.call.context_tokens = span_int_or(cells[CONTEXT_TOKENS], 0);
    added->record.call.context_window = span_int_or(cells[CONTEXT_WINDOW], 0);
    added->record.call.status = span_is(cells[STATUS], "cancelled") ? CALL_CANCELLED : CALL_OK;
}

/* A prompt or stop that a transcript shows too has nothing left to say the second time. */
static void add_hook(struct stretch *stretch, const struct span cells[])
{
    enum {
        TYPE = AGENT_ID + 1
    };
    struct happening *added = add_happening(stretch, cells, RECORD_EVENT);
    added->record.event.type = span_raw(cells[TYPE]);
    if (!span_is(cells[TYPE], "Interrupt"))
        added->occasion = span_is(cells[TYPE], "Stop") ? OCCASION_STOP : OCCASION_PROMPT;
}

static void add_change(struct stretch *stretch, const struct span cells[])
{
    enum {
        PATH = AGENT_ID + 1
    };
    add_happening(stretch, cells, RECORD_ACTIVITY)->changed_path =
        span_text(&stretch->arena, cells[PATH]);
}

/* Transcripts do not record a stop. It is a reply that a prompt follows, or nothing; the messages
 * come newest first. */
static void add_messages(struct stretch *stretch, struct str body)
{
    enum {
        TYPE = AGENT_ID + 1,
        ORIGIN
    };
    struct map goes_on = {0}; /* the sessions whose next message is no prompt */
    struct span cells[CELLS_MAX];
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, CELLS_MAX);) {
        struct str session = span_raw(cells[SESSION_ID]);
        if (span_is(cells[ORIGIN], "person")) {
            add_happening(stretch, cells, RECORD_ACTIVITY)->occasion = OCCASION_PROMPT;
            map_remove(&goes_on, session);
        } else if (!map_put(&goes_on, session, stretch) && span_is(cells[TYPE], "assistant")) {
            add_happening(stretch, cells, RECORD_ACTIVITY)->occasion = OCCASION_STOP;
        }
    }
    map_release(&goes_on, NULL);
}

static int compare_happenings(const void *left, const void *right)
{
    const struct happening *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

static struct str root_of(const struct history *history, const struct working_set *set)
{
    return str_of(map_get(&history->roots, set->id));
}

static bool is_wanted(const struct replay_wish *wish, struct str session_id, struct str root)
{
    bool is_in_project = wish->project.len == 0 || str_equal(wish->project, path_base(root)) ||
                         path_within(root, wish->project);
    return is_in_project && str_equal(str_head(session_id, wish->session.len), wish->session);
}

static void note_emission(const struct emission *emission, void *arg)
{
    struct history *history = arg;
    const struct working_set *set = emission->set;
    struct str root = root_of(history, set);
    if (!is_wanted(&history->wish, set->id, root))
        return;
    struct finding finding = *emission->finding;
    finding.channel = emission->channel;
    struct writer *out = &history->said;
    write_open(out, NULL, '{');
    write_time(out, "ts", MS_OF(emission->at));
    write_text(out, "session_id", set->id);
    write_text(out, "agent_source", set->agent_source);
    write_text(out, "project", path_base(root));
    finding_write(out, &finding, &set->told);
    write_close(out, '}');
    history->totals[finding.rule]++;
}

static void note_change(struct history *history, const struct happening *happening)
{
    size_t expired = 0;
    while (expired < history->change_count &&
           history->changes[expired].time_ms < happening->time_ms - CHANGES_KEPT_MS)
        expired++;
    history->change_count -= expired;
    if (expired > 0)
        memmove(history->changes, history->changes + expired,
                history->change_count * sizeof(*history->changes));
    history->changes = xgrow(history->changes, &history->change_capacity, history->change_count + 1,
                             sizeof(*history->changes));
    history->changes[history->change_count++] =
        (struct change_seen){happening->time_ms, CHANGE_FILE_MODIFIED,
                             arena_copy(&history->arena, happening->changed_path)};
}

static void play(struct history *history, const struct happening *happening)
{
    const struct origin *origin = &happening->record.origin;
    struct working_set *set =
        roster_get(&history->roster, origin->agent_source, origin->session_id, happening->time_ms);
    if (happening->root.len > 0 && !str_equal(happening->root, root_of(history, set)))
        free(map_put(&history->roots, set->id, str_dup(happening->root)));
    working_set_see(set, &happening->record, 0);
    if (happening->occasion == OCCASION_NONE)
        return;
    struct str root = root_of(history, set), cwd = buf_str(&set->cwd);
    const struct project_view project = {
        .tree = path_within(cwd, root) ? root : cwd,
        .changes = history->changes,
        .change_count = history->change_count,
    };
    const struct scene scene = {&history->config, &history->roster, set, &project,
                                MOMENT_OF(happening->time_ms + 1) - 1};
    struct question question = {happening->occasion, origin->agent_id, .emit = note_emission,
                                .arg = history};
    if (happening->occasion == OCCASION_BEFORE_EDIT)
        question.step = working_set_step(set, happening->record.tool.id);
    struct buf text = BUF_INIT;
    answer_add(&text, scene, &question, &set->told);
    buf_release(&text);
}

void history_play(struct history *history, const struct str bodies[HISTORY_PARTS])
{
    static void (*const adders[HISTORY_PARTS])(struct stretch *, const struct span[]) = {
        [HISTORY_TOOLS] = add_tool,
        [HISTORY_CALLS] = add_call,
        [HISTORY_HOOKS] = add_hook,
        [HISTORY_CHANGES] = add_change,
    };
    struct stretch stretch = {0};
    struct span cells[CELLS_MAX];
    for (enum history_part part = 0; part < HISTORY_PARTS; part++) {
        for (struct span_cursor rows = result_rows(bodies[part]);
             adders[part] && result_next_row(&rows, cells, CELLS_MAX);)
            adders[part](&stretch, cells);
    }
    add_messages(&stretch, bodies[HISTORY_MESSAGES]);
    if (stretch.count > 0)
        qsort(stretch.items, stretch.count, sizeof(*stretch.items), compare_happenings);
    for (size_t i = 0; i < stretch.count; i++) {
        if (stretch.items[i].changed_path.len > 0)
            note_change(history, &stretch.items[i]);
        else
            play(history, &stretch.items[i]);
    }
    free(stretch.items);
    arena_release(&stretch.arena);
}

static int64_t count_sessions(const struct history *history)
{
    int64_t count = 0;
    struct str id;
    const char *root;
    for (size_t at = 0; (root = map_next(&history->roots, &at, &id));)
        count += is_wanted(&history->wish, id, str_of(root));
    return count;
}

void history_write(struct history *history, struct writer *out)
{
    int64_t count = 0;
    write_open(out, NULL, '{');
    write_open(out, "findings", '[');
    buf_add_str(&out->text, buf_str(&history->said.text));
    write_close(out, ']');
    write_open(out, "totals_by_kind", '{');
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        count += history->totals[rule];
        write_int(out, rule_names[rule], history->totals[rule]);
    }
    write_close(out, '}');
    write_int(out, "count", count);
    write_int(out, "sessions", count_sessions(history));
    write_close(out, '}');
}

void history_release(struct history *history)
{
    roster_release(&history->roster);
    map_release(&history->roots, free);
    free(history->changes);
    buf_release(&history->said.text);
    arena_release(&history->arena);
}
