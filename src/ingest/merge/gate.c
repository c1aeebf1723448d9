#include "parts.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

/* Where the ledger's marks keep withheld sessions; a file's scope is the hash of its path. */
#define MARK_SCOPE 1
/* The rule of a mark that no setting lifts. */
#define RULE_FORGOTTEN 1
/* More than one line of a transcript gives before its message. */
#define LINE_RECORDS_MAX 16
/* A shorter one could be another agent's too. */
#define BARE_ID_MIN 16

/* Why a folder is withheld, and up to when. Zeroed for one that is not. */
struct ban {
    int64_t rule; /* RULE_FORGOTTEN, or the hash of an excluded folder */
    int64_t until_ms;
};

void gate_end_transaction(struct gate *gate)
{
    map_release(&gate->folders, NULL);
    map_release(&gate->sessions, NULL);
}

void gate_release(struct gate *gate)
{
    gate_end_transaction(gate);
    exclusions_release(&gate->exclusions);
    forgotten_release(&gate->forgotten);
}

bool gate_has_rules(const struct gate *gate)
{
    return gate->exclusions.folders.len > 0 || gate->forgotten.count > 0;
}

static void tighten(struct ban *ban, const struct gate *gate, struct str path)
{
    struct str excluded = exclusions_find(&gate->exclusions, path);
    if (excluded.len > 0)
        *ban = (struct ban){(int64_t)hash_bytes(excluded), INT64_MAX};
    int64_t until_ms = forgotten_until(&gate->forgotten, path);
    if (until_ms > ban->until_ms)
        *ban = (struct ban){RULE_FORGOTTEN, until_ms};
}

/* The rule that withholds what happened in `folder` at that time, or 0. */
static int64_t rule_at(struct merger *merger, struct str folder, int64_t time_ms)
{
    if (folder.len == 0)
        return 0;
    struct gate *gate = &merger->gate;
    struct ban *ban = map_get(&gate->folders, folder);
    if (!ban) {
        ban = arena_alloc(&merger->arena, sizeof(*ban));
        *ban = (struct ban){0};
        tighten(ban, gate, folder);
        struct str twins[FOLDER_TWINS];
        folder_twins(merger, folder, twins);
        for (size_t i = 0; i < FOLDER_TWINS; i++)
            tighten(ban, gate, twins[i]);
        map_put(&gate->folders, folder, ban);
    }
    return time_ms <= ban->until_ms ? ban->rule : 0;
}

static bool is_in_force(const struct gate *gate, int64_t rule)
{
    struct str folder;
    for (struct str rest = buf_str(&gate->exclusions.folders); str_split(&rest, '\0', &folder);) {
        if ((int64_t)hash_bytes(folder) == rule)
            return true;
    }
    return rule == RULE_FORGOTTEN;
}

/* Where the rule that withholds the session is kept for this transaction; it is 0 for none. */
static int64_t *rule_of(struct merger *merger, struct str session_id)
{
    struct gate *gate = &merger->gate;
    int64_t *rule = map_get(&gate->sessions, session_id);
    if (rule)
        return rule;
    rule = arena_alloc(&merger->arena, sizeof(*rule));
    *rule = db_number(&merger->ledger->db,
                      LEDGER_BIND(merger->ledger, "ledger/privacy#find_mark", INT_ARG(MARK_SCOPE),
                                  INT_ARG(hash_bytes(session_id))));
    if (forgotten_find(&gate->forgotten, FORGOTTEN_SESSION, session_id))
        *rule = RULE_FORGOTTEN;
    else if (!is_in_force(gate, *rule))
        *rule = 0;
    map_put(&gate->sessions, session_id, rule);
    return rule;
}

struct str gate_bare_id(struct str session_id)
{
    static const char *const prefixes[] = {"cp:", "oc:", NULL};
    struct str id = STR_EMPTY;
    if (!str_starts_any(session_id, prefixes))
        return STR_EMPTY;
    while (str_split(&session_id, ':', &id))
        continue;
    return id.len >= BARE_ID_MIN ? id : STR_EMPTY;
}

static void mark(struct merger *merger, struct str session_id, int64_t rule)
{
    if (session_id.len == 0 || *rule_of(merger, session_id) != 0)
        return;
    *rule_of(merger, session_id) = rule;
    LEDGER_RUN(merger->ledger, "ledger/positions#put_mark", INT_ARG(MARK_SCOPE),
               INT_ARG(hash_bytes(session_id)), INT_ARG(rule));
}

static void withhold(struct merger *merger, struct str session_id, int64_t rule)
{
    mark(merger, session_id, rule);
    mark(merger, gate_bare_id(session_id), rule);
}

bool gate_withholds_session(struct merger *merger, struct str session_id)
{
    return gate_has_rules(&merger->gate) && session_id.len > 0 && *rule_of(merger, session_id) != 0;
}

bool gate_withholds_folder(struct merger *merger, struct str folder, int64_t time_ms)
{
    return gate_has_rules(&merger->gate) && rule_at(merger, folder, time_ms) != 0;
}

/* The rule that withholds the whole of the origin's session, or 0. */
static int64_t session_rule(struct merger *merger, const struct origin *origin)
{
    int64_t rule = origin->session_id.len > 0 ? *rule_of(merger, origin->session_id) : 0;
    if (rule != 0)
        return rule;
    const struct origin *opening = &session_of(merger, origin)->opening;
    const struct origin *start = opening->cwd.len > 0 ? opening : origin;
    rule = rule_at(merger, start->cwd, start->time_ms);
    /* A fork may go on elsewhere, so what it copied does not say where it began. */
    if (rule != 0 && start->rank != RANK_COPY)
        withhold(merger, origin->session_id, rule);
    return rule;
}

static bool is_forgotten(const struct gate *gate, const struct record *record)
{
    struct str ids[2] = {0};
    if (record->kind == RECORD_CALL) {
        ids[0] = record->call.id;
        ids[1] = record->call.request_id;
    } else if (record->kind == RECORD_TOOL) {
        ids[0] = record->tool.id;
    } else if (record->kind == RECORD_MESSAGE) {
        ids[0] = record->message.id;
        ids[1] = record->message.tool_use_id;
    } else if (record->kind == RECORD_EVENT) {
        ids[0] = record->event.tool_use_id;
    }
    return forgotten_find(&gate->forgotten, FORGOTTEN_ITEM, ids[0]) ||
           forgotten_find(&gate->forgotten, FORGOTTEN_ITEM, ids[1]);
}

/* A title or an event has no id that its copies share, but the rest of its line has. */
static bool is_from_forgotten_line(const struct gate *gate, const struct record *record)
{
    bool has_own_id = record->kind != RECORD_ACTIVITY && record->kind != RECORD_EVENT;
    size_t left = has_own_id ? 1 : LINE_RECORDS_MAX;
    for (const struct record *at = record; at && left > 0; at = at->next, left--) {
        if (at->origin.time_ms != record->origin.time_ms ||
            !str_equal(at->origin.session_id, record->origin.session_id))
            return false;
        if (is_forgotten(gate, at))
            return true;
    }
    return false;
}

static bool withholds(struct merger *merger, const struct record *record)
{
    const struct origin *origin = &record->origin;
    int64_t rule = session_rule(merger, origin);
    if (rule != 0 && record->kind == RECORD_ACTIVITY)
        withhold(merger, record->activity.thread_id, rule);
    return rule != 0 || rule_at(merger, origin->cwd, origin->time_ms) != 0 ||
           is_from_forgotten_line(&merger->gate, record);
}

bool gate_pass(struct merger *merger, struct record *record)
{
    const struct gate *gate = &merger->gate;
    if (gate_has_rules(gate) && withholds(merger, record))
        return false;
    if (gate->omits_text)
        record_drop_text(record);
    return true;
}

static bool keeps_item(struct otlp_attributes attributes, struct otlp_attributes resource,
                       void *merger)
{
    for (const char *const *key = otlp_session_keys; *key; key++) {
        if (gate_withholds_session(merger, otlp_text(attributes, *key)) ||
            gate_withholds_session(merger, otlp_text(resource, *key)))
            return false;
    }
    return !gate_withholds_folder(merger, otlp_text(attributes, "cwd"), clock_now_ms());
}

void gate_filter_otlp(struct merger *merger, struct otlp_request *request)
{
    if (gate_has_rules(&merger->gate))
        otlp_request_filter(request, keeps_item, merger);
    if (merger->gate.omits_text)
        otlp_request_drop_text(request);
}
