/* The points that docs/reference/prompts.md lists. */
#include "prompt.h"

#include "tma1/base/order.h"

#define HIGH_COST_TOKENS 100000
#define TOO_LONG_CHARS 3000

static const int64_t weights[DIMENSION_COUNT] = {
    [DIMENSION_SPECIFICITY] = 20, [DIMENSION_CONTEXT] = 15, [DIMENSION_CLARITY] = 30,
    [DIMENSION_COST] = 20,        [DIMENSION_TOOLS] = 15,
};

static int64_t rounded_percent(int64_t part, int64_t whole)
{
    return (200 * part + whole) / (2 * whole);
}

static int64_t points_for(size_t count, int64_t for_one, int64_t for_three)
{
    if (count >= 3)
        return for_three;
    return count > 0 ? for_one : 0;
}

static int64_t specificity(const struct wording *wording)
{
    return points_for(wording->paths, 15, 25) + points_for(wording->identifiers, 10, 20) +
           points_for(wording->code_spans, 10, 20) + (wording->names_error ? 10 : 0) +
           (wording->has_quotation ? 10 : 0) + (wording->names_line ? 15 : 0);
}

static int64_t context(const struct wording *wording, const struct prompt_work *work)
{
    static const size_t lengths[] = {100, 250, 500, 1000};
    int64_t points = least_of(7 * (int64_t)wording->behaviour_words, 20);
    if (wording->has_fence)
        points += wording->fenced_length > 200 ? 30 : 20;
    if (wording->has_stack_trace)
        points += 15;
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        points += wording->length > lengths[i] ? 5 : 0;
    if (wording->length > TOO_LONG_CHARS)
        points -= 10;
    if (10 * work->tools_exploring > 6 * work->tools)
        points -= 15;
    else if (10 * work->tools_exploring > 4 * work->tools)
        points -= 8;
    return points;
}

static int64_t clarity(const struct prompt_work *work)
{
    static const int64_t by_turns[] = {100, 85, 70, 50, 50};
    int64_t points = work->turns <= (int64_t)COUNT_OF(by_turns)
                         ? by_turns[work->turns - 1]
                         : greatest_of(60 - 6 * work->turns, 15);
    return points - least_of(4 * work->tools_failed, 20) -
           (work->patterns[ADVICE_EXPLORATION_LOOP] ? 10 : 0) -
           (work->patterns[ADVICE_EDIT_RETRY] ? 8 : 0);
}

/* Equals count as half below, so that prompts that are all alike stand at 50. */
static int64_t cost_efficiency(const struct prompt_work *work, const struct prompt_list *list)
{
    int64_t counted = 0, halves_below = 0;
    for (size_t i = 0; i < list->count; i++) {
        int64_t tokens = list->items[i].work.tokens;
        if (tokens > 0) {
            counted++;
            halves_below += (tokens < work->tokens) + (tokens <= work->tokens);
        }
    }
    if (work->tokens <= 0 || counted == 0)
        return 50;
    int64_t points = 100 - rounded_percent(halves_below, 2 * counted);
    if (work->tokens > (int64_t)2 * HIGH_COST_TOKENS)
        return points - 20;
    return work->tokens > HIGH_COST_TOKENS ? points - 10 : points;
}

/* A call that was denied, interrupted or has not ended says nothing either way. */
static int64_t tool_efficiency(const struct prompt_work *work)
{
    int64_t ended = work->tools_ok + work->tools_failed;
    return ended > 0 ? rounded_percent(work->tools_ok, ended) : 70;
}

static void suggest(struct prompt *prompt)
{
    const struct wording *wording = &prompt->wording;
    const struct prompt_work *work = &prompt->work;
    const int64_t *dimensions = prompt->dimensions;
    const bool applies[ADVICE_COUNT] = {
        [ADVICE_NO_PATH] = wording->paths == 0 && dimensions[DIMENSION_SPECIFICITY] < 40,
        [ADVICE_VAGUE] = wording->length < 50 &&
                         dimensions[DIMENSION_SPECIFICITY]<30, [ADVICE_TOO_LONG] = wording->length>
                             TOO_LONG_CHARS,
        [ADVICE_MANY_TURNS] = dimensions[DIMENSION_CLARITY] < 40,
        [ADVICE_LITTLE_CONTEXT] = dimensions[DIMENSION_CONTEXT] < 30,
        [ADVICE_FAILING_TOOLS] = dimensions[DIMENSION_TOOLS] < 50,
        [ADVICE_NO_BEHAVIOUR] = wording->behaviour_words == 0,
        [ADVICE_LOW_CACHE] = 10 * work->cache_read < work->input,
    };
    for (enum advice advice = 0; advice < ADVICE_COUNT; advice++) {
        bool is_due = advice < PATTERN_COUNT ? work->patterns[advice] : applies[advice];
        if (is_due && prompt->suggestion_count < PROMPT_SUGGESTIONS_MAX)
            prompt->suggestions[prompt->suggestion_count++] = advice;
    }
}

static void score(struct prompt *prompt, const struct prompt_list *list)
{
    const int64_t points[DIMENSION_COUNT] = {
        [DIMENSION_SPECIFICITY] = specificity(&prompt->wording),
        [DIMENSION_CONTEXT] = context(&prompt->wording, &prompt->work),
        [DIMENSION_CLARITY] = clarity(&prompt->work),
        [DIMENSION_COST] = cost_efficiency(&prompt->work, list),
        [DIMENSION_TOOLS] = tool_efficiency(&prompt->work),
    };
    int64_t hundredths = 0;
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        prompt->dimensions[dimension] = greatest_of(points[dimension], 0);
        hundredths += weights[dimension] * prompt->dimensions[dimension];
    }
    prompt->score = (hundredths + 50) / 100;
    prompt->work.patterns[ADVICE_HIGH_COST] = prompt->work.tokens > HIGH_COST_TOKENS;
    suggest(prompt);
}

void prompt_list_score(struct prompt_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        score(&list->items[i], list);
}
