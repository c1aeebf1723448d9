/* The scored prompts and their averages, as JSON. */
#include "prompt.h"

#include "tma1/base/money.h"
#include "tma1/base/text.h"

#include <stdlib.h>
#include <string.h>

#define SHOWN_CHARS 4000
#define TOP_SUGGESTIONS 5
#define TOP_VERBS 12

static const char *const dimension_names[DIMENSION_COUNT] = {
    "specificity", "context", "clarity", "cost_efficiency", "tool_efficiency",
};
static const char *const advice_names[ADVICE_COUNT] = {
    "exploration_loop", "edit_retry",   "consecutive_failures",
    "high_cost",        "no_path",      "vague",
    "too_long",         "many_turns",   "little_context",
    "failing_tools",    "no_behaviour", "low_cache",
};
static const struct {
    const char *name;
    int64_t below;
} tiers[] = {{"poor", 40}, {"fair", 70}, {"good", 90}, {"excellent", INT64_MAX}};

/* The sums of some prompts. */
struct group {
    const char *name;
    int64_t count, score, turns, calls, unpriced_calls, cost_nanos;
};

static void group_add(struct group *group, const struct prompt *prompt)
{
    group->count++;
    group->score += prompt->score;
    group->turns += prompt->work.turns;
    group->calls += prompt->work.calls;
    group->unpriced_calls += prompt->work.unpriced_calls;
    group->cost_nanos += prompt->work.cost_nanos;
}

static int largest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->name, b->name);
}

static size_t tier_of(const struct prompt *prompt)
{
    size_t tier = 0;
    while (tier + 1 < COUNT_OF(tiers) && prompt->score >= tiers[tier].below)
        tier++;
    return tier;
}

static void write_mean(struct writer *out, const char *name, double sum, int64_t count)
{
    if (count > 0)
        write_real(out, name, sum / (double)count);
    else
        write_null(out, name);
}

/* It is unknown when no call has a price. */
static void write_cost(struct writer *out, const char *name, const struct group *group,
                       int64_t shared_by)
{
    bool is_known = group->calls == 0 || group->unpriced_calls < group->calls;
    write_mean(out, name, (double)group->cost_nanos / NANOS_PER_DOLLAR, is_known ? shared_by : 0);
    write_int(out, "unpriced_calls", group->unpriced_calls);
}

static void write_work(struct writer *out, const struct prompt_work *work)
{
    write_int(out, "turns", work->turns);
    write_int(out, "total_tokens", work->tokens);
    write_int(out, "tool_calls", work->tools);
    write_int(out, "tool_failures", work->tools_failed);
    write_real(out, "exploration_ratio",
               work->tools > 0 ? (double)work->tools_exploring / (double)work->tools : 0);
    write_texts(out, "tools_used", work->tool_names, work->tool_name_count);
    write_open(out, "patterns", '[');
    for (enum advice pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        if (work->patterns[pattern])
            write_text(out, NULL, str_of(advice_names[pattern]));
    }
    write_close(out, ']');
}

static void write_prompt(struct writer *out, const struct prompt *prompt,
                         const struct filter *filter)
{
    struct group alone = {0};
    group_add(&alone, prompt);
    write_open(out, NULL, '{');
    write_text(out, "id", prompt->id);
    write_int(out, "time_ms", prompt->time_ms);
    write_text(out, "agent", prompt->agent);
    write_text(out, "session_id", prompt->session);
    write_text(out, "title", prompt->title);
    write_text(out, "project", projects_name(&filter->projects, prompt->project_root));
    write_text(out, "content", text_head(prompt->text, SHOWN_CHARS));
    write_bool(out, "is_cut", prompt->wording.length > SHOWN_CHARS);
    write_text(out, "verb", str_of(prompt->wording.verb));
    write_int(out, "score", prompt->score);
    write_text(out, "tier", str_of(tiers[tier_of(prompt)].name));
    write_open(out, "dimensions", '{');
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
        write_int(out, dimension_names[dimension], prompt->dimensions[dimension]);
    write_close(out, '}');
    write_cost(out, "cost_usd", &alone, 1);
    write_work(out, &prompt->work);
    write_open(out, "suggestions", '[');
    for (size_t i = 0; i < prompt->suggestion_count; i++)
        write_text(out, NULL, str_of(advice_names[prompt->suggestions[i]]));
    write_close(out, ']');
    write_close(out, '}');
}

static void write_totals(struct writer *out, const struct prompt_list *list)
{
    struct group all = {0};
    int64_t by_tier[COUNT_OF(tiers)] = {0}, by_dimension[DIMENSION_COUNT] = {0};
    for (size_t i = 0; i < list->count; i++) {
        group_add(&all, &list->items[i]);
        by_tier[tier_of(&list->items[i])]++;
        for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
            by_dimension[dimension] += list->items[i].dimensions[dimension];
    }
    int64_t sessions = (int64_t)list->sessions;
    write_int(out, "count", all.count);
    write_int(out, "limit", PROMPTS_MAX);
    write_int(out, "sessions", sessions);
    write_mean(out, "avg_score", (double)all.score, all.count);
    write_mean(out, "turns_per_session", (double)all.count, sessions);
    write_cost(out, "cost_per_session", &all, sessions);
    write_open(out, "tiers", '{');
    for (size_t tier = 0; tier < COUNT_OF(tiers); tier++)
        write_int(out, tiers[tier].name, by_tier[tier]);
    write_close(out, '}');
    write_open(out, "dimensions", '{');
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
        write_mean(out, dimension_names[dimension], (double)by_dimension[dimension], all.count);
    write_close(out, '}');
}

static int64_t bucket_of(const struct prompt *prompt, const struct filter *filter)
{
    return prompt->time_ms - (prompt->time_ms + filter->offset_ms) % filter->bucket_ms;
}

static void write_trend(struct writer *out, const struct prompt_list *list,
                        const struct filter *filter)
{
    write_open(out, "trend", '[');
    for (size_t left = list->count; left > 0;) {
        int64_t bucket = bucket_of(&list->items[left - 1], filter);
        struct group group = {0};
        for (; left > 0 && bucket_of(&list->items[left - 1], filter) == bucket; left--)
            group_add(&group, &list->items[left - 1]);
        write_open(out, NULL, '{');
        write_int(out, "time_ms", bucket);
        write_int(out, "count", group.count);
        write_mean(out, "avg_score", (double)group.score, group.count);
        write_close(out, '}');
    }
    write_close(out, ']');
}

/* The `most` largest of those that are not empty. */
static void write_groups(struct writer *out, const char *name, struct group groups[], size_t count,
                         size_t most)
{
    qsort(groups, count, sizeof(*groups), largest_first);
    write_open(out, name, '[');
    for (size_t i = 0; i < count && i < most && groups[i].count > 0; i++) {
        const struct group *group = &groups[i];
        write_open(out, NULL, '{');
        write_text(out, "name", str_of(group->name));
        write_int(out, "count", group->count);
        write_mean(out, "avg_score", (double)group->score, group->count);
        write_mean(out, "avg_turns", (double)group->turns, group->count);
        write_cost(out, "avg_cost_usd", group, group->count);
        write_close(out, '}');
    }
    write_close(out, ']');
}

static void write_suggestions(struct writer *out, const struct prompt_list *list)
{
    struct group groups[ADVICE_COUNT];
    for (enum advice advice = 0; advice < ADVICE_COUNT; advice++)
        groups[advice] = (struct group){.name = advice_names[advice]};
    for (size_t i = 0; i < list->count; i++) {
        const struct prompt *prompt = &list->items[i];
        for (size_t k = 0; k < prompt->suggestion_count; k++)
            group_add(&groups[prompt->suggestions[k]], prompt);
    }
    write_groups(out, "suggestions", groups, ADVICE_COUNT, TOP_SUGGESTIONS);
}

static void write_verbs(struct writer *out, const struct prompt_list *list)
{
    struct group *groups = xcalloc(list->count + 1, sizeof(*groups));
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const char *verb = list->items[i].wording.verb;
        size_t at = 0;
        while (at < count && strcmp(groups[at].name, verb) != 0)
            at++;
        if (at == count)
            groups[count++].name = verb;
        group_add(&groups[at], &list->items[i]);
    }
    write_groups(out, "verbs", groups, count, TOP_VERBS);
    free(groups);
}

void prompts_write(struct writer *out, const struct str replies[PROMPTS_READ_COUNT],
                   const struct filter *filter)
{
    struct prompt_list list = {0};
    prompt_list_read(&list, replies);
    prompt_list_score(&list);
    write_open(out, NULL, '{');
    write_totals(out, &list);
    write_trend(out, &list, filter);
    write_suggestions(out, &list);
    write_verbs(out, &list);
    write_open(out, "prompts", '[');
    for (size_t i = 0; i < list.count; i++)
        write_prompt(out, &list.items[i], filter);
    write_close(out, ']');
    write_close(out, '}');
    prompt_list_release(&list);
}
