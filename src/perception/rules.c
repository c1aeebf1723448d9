#include "rules.h"

#define DEFAULT_CONTEXT_THRESHOLD 100000

const char *const severity_names[] = {
    [SEVERITY_LOW] = "low",
    [SEVERITY_MEDIUM] = "medium",
    [SEVERITY_HIGH] = "high",
};

const char *const channel_names[] = {
    [CHANNEL_PROMPT] = "user_prompt_submit", [CHANNEL_STOP] = "stop_block",
    [CHANNEL_AFTER_TOOL] = "post_tool_use",  [CHANNEL_BEFORE_TOOL] = "pre_tool_use",
    [CHANNEL_DASHBOARD] = "dashboard",
};

bool findings_admit(struct findings *findings, const struct scene *scene,
                    const struct finding *finding)
{
    if (scene->config->rule_modes[finding->rule] == RULE_OFF)
        return false;
    bool is_admitted = !scene->would_say || scene->would_say(finding, scene->arg);
    findings->unsaid += !is_admitted;
    return is_admitted;
}

void findings_add(struct findings *findings, const struct scene *scene,
                  const struct finding *finding)
{
    if (findings->count == FINDINGS_MAX || scene->config->rule_modes[finding->rule] == RULE_OFF)
        return;
    size_t index = findings->count++;
    for (; index > 0 && findings->items[index - 1].severity < finding->severity; index--)
        findings->items[index] = findings->items[index - 1];
    findings->items[index] = *finding;
}

static void find_context_pressure(const struct scene *scene, struct findings *findings)
{
    const struct working_set *set = scene->set;
    int64_t window = set->told.context_window;
    int64_t threshold = scene->config->context_threshold;
    if (threshold == 0)
        threshold = window > 0 ? window / 2 : DEFAULT_CONTEXT_THRESHOLD;
    long long tokens = set->context.tokens;
    if (tokens < threshold)
        return;
    struct arena *arena = &findings->arena;
    struct finding finding = {
        .rule = RULE_CONTEXT_PRESSURE,
        .severity = SEVERITY_MEDIUM,
        .evidence =
            arena_printf(arena, "The latest request held %lld tokens; the threshold is %lld.",
                         tokens, (long long)threshold),
        .suggestion = arena_printf(
            arena,
            "Your context holds %lld tokens%s, past the threshold of %lld. Save your progress "
            "before the window fills.",
            tokens, window > 0 ? arena_printf(arena, " of %lld", (long long)window).ptr : "",
            (long long)threshold),
        .since = set->told.compacted_at,
    };
    for (size_t i = 0; i < CONTEXT_DIPS_KEPT; i++) {
        if (set->dips[i].tokens < threshold)
            finding.since = later_of(finding.since, set->dips[i].at);
    }
    findings_add(findings, scene, &finding);
}

void rules_run(const struct scene *scene, struct findings *findings)
{
    if (!scene->edit)
        find_repeated_failures(scene, findings);
    if (!scene->is_mid_turn) {
        find_broken_builds(scene, findings);
        if (findings->count + findings->unsaid == 0) /* a failing check says it better */
            find_unverified_edits(scene, findings);
        find_context_pressure(scene, findings);
    }
    find_stale_files(scene, findings);
    find_peer_edits(scene, findings);
}

int64_t finding_key(const struct finding *finding, enum channel channel)
{
    struct hash key = {0};
    hash_add(&key, str_of(rule_names[finding->rule]));
    hash_add_int(&key, finding->severity);
    hash_add_int(&key, (int64_t)finding->subject);
    hash_add_int(&key, channel == CHANNEL_STOP);
    return (int64_t)key.low;
}

void finding_add_line(struct buf *out, const struct finding *finding)
{
    static const char *const labels[] = {
        [SEVERITY_LOW] = "LOW", [SEVERITY_MEDIUM] = "MEDIUM", [SEVERITY_HIGH] = "HIGH"};
    buf_printf(out, "[%s] %s — %.*s", labels[finding->severity], rule_names[finding->rule],
               STR_ARG(finding->suggestion));
}

void finding_write(struct writer *out, const struct finding *finding, const struct told *told)
{
    write_text(out, "kind", str_of(rule_names[finding->rule]));
    write_text(out, "severity", str_of(severity_names[finding->severity]));
    write_text(out, "channel", str_of(channel_names[finding->channel]));
    write_text(out, "evidence", finding->evidence);
    write_text(out, "suggestion", finding->suggestion);
    write_texts(out, "related_files", finding->files, finding->file_count);
    const struct saying *said =
        told_find(told, finding_key(finding, CHANNEL_PROMPT), finding->since);
    if (!said)
        said = told_find(told, finding_key(finding, CHANNEL_STOP), finding->since);
    if (said)
        write_time(out, "first_emitted_at", MS_OF(said->first_at));
}
