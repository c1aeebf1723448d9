/* What the MCP tools and the dashboard read. Reading uses up nothing. */
#include "summary.h"
#include "wait.h"

#include "tma1/sensors/project_json.h"

#include <stdlib.h>

#define DESCRIBE_LIMIT_MS 5000
#define PROJECT_LIMIT_MS 2000
#define NO_SESSION "No current session: none was active in this folder in the last 6 hours."

struct description {
    struct wait wait;
    struct arena arena;
    struct inquiry inquiry;
    bool has_found_session; /* the first wait is over, and this is the second, for its project */
    void (*described)(struct str json, void *arg);
    void *arg;
};

static const struct working_set *find_caller(struct perception *perception,
                                             const struct caller *caller)
{
    const struct roster *roster = &perception->roster;
    if (caller->session_id.len > 0)
        return roster_find(roster, STR_EMPTY, caller->session_id);
    for (size_t i = 0; i < roster->count; i++) {
        if (working_set_step(roster->sets[i], caller->tool_use_id))
            return roster->sets[i];
    }
    struct scene scene = perception_scene(perception, NULL, caller->cwd);
    const struct roster_wish wish = {
        caller->agent_source, caller->cwd,
        scene.project && scene.project->is_project ? scene.project->tree : STR_EMPTY};
    return roster_latest(roster, &wish, MS_OF(scene.now));
}

/* The session was found by its folder, where another may be working too. */
static bool is_guess(const struct caller *caller, const struct scene *scene)
{
    if (caller->session_id.len > 0 || working_set_step(scene->set, caller->tool_use_id))
        return false;
    const struct roster_wish wish = {caller->agent_source, caller->cwd, .other_than = scene->set};
    const struct working_set *other = roster_latest(scene->roster, &wish, MS_OF(scene->now));
    return scene->set->state == SESSION_ENDED ||
           (other && other->state != SESSION_ENDED && other->last_at > scene->now - MINUTES(45));
}

/* Those that the agent may be told; with `for_prompt`, without those that wait for the end of the
 * turn. */
static int64_t write_anomalies(struct writer *out, const struct scene *scene, bool for_prompt)
{
    struct findings findings = {0};
    int64_t count = 0;
    if (scene->set)
        rules_run(scene, &findings);
    write_open(out, "anomalies", '[');
    for (const struct finding *finding = findings.items; finding < findings.items + findings.count;
         finding++) {
        if (scene->config->rule_modes[finding->rule] != RULE_INJECT ||
            (for_prompt && finding->channel == CHANNEL_STOP))
            continue;
        write_open(out, NULL, '{');
        finding_write(out, finding, &scene->set->told);
        write_close(out, '}');
        count++;
    }
    write_close(out, ']');
    arena_release(&findings.arena);
    return count;
}

static void write_bundle(struct writer *out, const struct scene *scene)
{
    const struct project_view *project = scene->project;
    int64_t now_ms = MS_OF(scene->now);
    if (project)
        write_text(out, "project", project->name);
    write_time(out, "generated_at", now_ms);
    if (scene->set) {
        summary_write(out, "session", scene->set);
        write_anomalies(out, scene, true);
    }
    if (project && project->build.last_event_ms != 0)
        project_write_build(out, "build", project, now_ms);
    if (project && project->change_count > 0)
        project_write_changes(out, "external", project, now_ms);
    if (project && project->index.indexed_ms != 0)
        project_write_state(out, "project_state", project, now_ms);
}

static void write_findings_of(struct writer *out, const struct scene *scene)
{
    const struct working_set *set = scene->set;
    bool is_working = set->state == SESSION_RUNNING || set->state == SESSION_WAITING;
    struct findings findings = {0};
    rules_run(scene, &findings);
    for (const struct finding *finding = findings.items; finding < findings.items + findings.count;
         finding++) {
        if (finding->is_ordinary && is_working)
            continue;
        struct finding shown = *finding;
        if (scene->config->rule_modes[finding->rule] == RULE_NOTIFY)
            shown.channel = CHANNEL_DASHBOARD;
        write_open(out, NULL, '{');
        finding_write(out, &shown, &set->told);
        write_text(out, "session_id", set->id);
        write_text(out, "agent_source", set->agent_source);
        write_time(out, "ts", MS_OF(finding->news_at ? finding->news_at : set->last_at));
        write_close(out, '}');
    }
    arena_release(&findings.arena);
}

static void write_findings(struct writer *out, struct perception *perception)
{
    write_open(out, "findings", '[');
    for (size_t i = 0; i < perception->roster.count; i++) {
        const struct working_set *set = perception->roster.sets[i];
        if (set->state == SESSION_ENDED || set->last_at < MOMENT_OF(clock_now_ms()) - MINUTES(60))
            continue;
        struct scene scene = perception_scene(perception, set, buf_str(&set->cwd));
        write_findings_of(out, &scene);
    }
    write_close(out, ']');
}

static void write_topic(struct writer *out, const struct inquiry *inquiry,
                        const struct scene *scene)
{
    const struct working_set *set = scene->set;
    struct str note =
        inquiry->caller.session_id.len > 0 ? STR("No session has that id.") : STR(NO_SESSION);
    if (set && (inquiry->topic == TOPIC_CALLER || inquiry->topic == TOPIC_ANOMALIES))
        write_text(out, "session_id", set->id);
    if (inquiry->topic == TOPIC_CALLER && set) {
        write_text(out, "agent_source", set->agent_source);
        if (is_guess(&inquiry->caller, scene))
            write_bool(out, "is_guess", true);
    } else if (inquiry->topic == TOPIC_BUNDLE) {
        write_bundle(out, scene);
    } else if (inquiry->topic == TOPIC_ANOMALIES) {
        int64_t count = write_anomalies(out, scene, false);
        if (set)
            write_int(out, "count", count);
    } else if (inquiry->topic == TOPIC_SESSION && set) {
        summary_write(out, "session", set);
        if (inquiry->action_limit > 0)
            summary_write_actions(out, set, inquiry->action_limit);
    } else if (inquiry->topic == TOPIC_SESSION) {
        write_null(out, "session");
    }
    if (!set && (inquiry->topic == TOPIC_SESSION || inquiry->topic == TOPIC_ANOMALIES))
        write_text(out, "note", note);
}

static struct description *description_new(struct perception *perception,
                                           const struct inquiry *inquiry,
                                           void (*described)(struct str json, void *arg),
                                           void *arg);

static void describe(struct wait *wait)
{
    struct description *description = CONTAINER_OF(wait, struct description, wait);
    struct perception *perception = wait->perception;
    const struct inquiry *inquiry = &description->inquiry;
    const struct working_set *set =
        inquiry->topic == TOPIC_FINDINGS ? NULL : find_caller(perception, &inquiry->caller);
    struct str cwd = inquiry->caller.cwd;
    if (set && (cwd.len == 0 || inquiry->topic != TOPIC_BUNDLE))
        cwd = buf_str(&set->cwd);
    if (set && !description->has_found_session) {
        struct description *next =
            description_new(perception, inquiry, description->described, description->arg);
        next->has_found_session = true;
        wait_for_session(&next->wait, set->agent_source, set->id);
        wait_for_project(&next->wait, cwd, PROJECT_LIMIT_MS);
        wait_until(&next->wait, DESCRIBE_LIMIT_MS);
        return;
    }
    struct writer out = {0};
    write_open(&out, NULL, '{');
    if (inquiry->topic == TOPIC_FINDINGS) {
        write_findings(&out, perception);
    } else {
        struct scene scene = perception_scene(perception, set, cwd);
        write_topic(&out, inquiry, &scene);
    }
    write_close(&out, '}');
    description->described(buf_str(&out.text), description->arg);
    buf_release(&out.text);
}

static void release(struct wait *wait)
{
    struct description *description = CONTAINER_OF(wait, struct description, wait);
    arena_release(&description->arena);
    free(description);
}

static struct description *description_new(struct perception *perception,
                                           const struct inquiry *inquiry,
                                           void (*described)(struct str json, void *arg), void *arg)
{
    struct description *description = xmalloc(sizeof(*description));
    *description = (struct description){
        {perception, describe, release}, .inquiry = *inquiry, .described = described, .arg = arg};
    struct caller *caller = &description->inquiry.caller;
    struct str *const texts[] = {&caller->session_id, &caller->tool_use_id, &caller->agent_source,
                                 &caller->cwd};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_copy(&description->arena, *texts[i]);
    wait_begin(&description->wait);
    return description;
}

void perception_describe(struct perception *perception, const struct inquiry *inquiry,
                         void (*described)(struct str json, void *arg), void *arg)
{
    struct description *description = description_new(perception, inquiry, described, arg);
    wait_for_session(&description->wait, STR_EMPTY, inquiry->caller.session_id);
    wait_for_project(&description->wait, inquiry->caller.cwd, PROJECT_LIMIT_MS);
    wait_until(&description->wait, DESCRIBE_LIMIT_MS);
}
