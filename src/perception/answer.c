#include "answer.h"

#include "block.h"
#include "tma1/perception/quote.h"

#define SUPPRESSION MINUTES(10)
#define MID_TURN_FINDINGS_MAX 3
#define STOP_FILES_NAMED 3

struct answer {
    const struct scene *scene;
    const struct question *question;
    struct told *told;
    struct findings findings;
    struct block chosen;
    bool has_emitted;
};

static bool is_about_step(const struct finding *finding, const struct step *step)
{
    for (size_t i = 0; step && i < step->file_count; i++) {
        if (str_equal(step->files[i]->path, finding->files[0]))
            return true;
    }
    return false;
}

/* What could not be said in mid-turn is said at the next prompt. */
static bool suits(const struct finding *finding, const struct question *question,
                  enum channel channel)
{
    if (channel == CHANNEL_BEFORE_TOOL)
        return finding->precedes_edit && is_about_step(finding, question->step);
    if (channel == CHANNEL_AFTER_TOOL)
        return finding->is_urgent && str_equal(finding->agent_id, question->agent_id);
    return (channel == CHANNEL_STOP) == (finding->channel == CHANNEL_STOP);
}

/* A finding is said again only when it has new evidence, and a stop is never blocked twice. */
static bool is_due(const struct answer *answer, const struct finding *finding, enum channel channel)
{
    const struct saying *said =
        told_find(answer->told, finding_key(finding, channel), finding->since);
    return !said || (channel != CHANNEL_STOP && finding->news_at > said->last_at &&
                     answer->scene->now - said->last_at >= SUPPRESSION);
}

static enum channel channel_of(enum occasion occasion)
{
    if (occasion == OCCASION_BEFORE_EDIT)
        return CHANNEL_BEFORE_TOOL;
    if (occasion == OCCASION_AFTER_TOOL)
        return CHANNEL_AFTER_TOOL;
    return occasion == OCCASION_STOP ? CHANNEL_STOP : CHANNEL_PROMPT;
}

static bool would_say(const struct finding *finding, const void *arg)
{
    const struct answer *answer = arg;
    enum channel channel = channel_of(answer->question->occasion);
    return suits(finding, answer->question, channel) && is_due(answer, finding, channel);
}

static void emit(struct answer *answer, const struct finding *finding, enum channel channel,
                 bool is_shown)
{
    moment now = answer->scene->now;
    const struct saying *said =
        told_add(answer->told, finding_key(finding, channel), finding->since, now);
    if (finding->lists_untold)
        answer->told->rule_at[finding->rule] = now;
    const struct emission emission = {answer->scene->set, finding,
                                      is_shown ? channel : CHANNEL_DASHBOARD, now, said->first_at};
    answer->question->emit(&emission, answer->question->arg);
    answer->has_emitted = true;
}

/* Chooses the findings for a channel, and emits the first `most`. With `restates`, a context that
 * was lost also gets those it had been given, and those that wait for the end of the turn. */
static void choose(struct answer *answer, enum channel channel, size_t most, bool restates)
{
    struct block *chosen = &answer->chosen;
    const struct findings *findings = &answer->findings;
    for (const struct finding *finding = findings->items;
         finding < findings->items + findings->count; finding++) {
        bool is_shown = answer->scene->config->rule_modes[finding->rule] == RULE_INJECT;
        bool is_new = channel != CHANNEL_DASHBOARD && suits(finding, answer->question, channel) &&
                      is_due(answer, finding, channel);
        if (is_new && (!is_shown || chosen->finding_count < most))
            emit(answer, finding, channel, is_shown);
        if (is_shown && (is_new || (restates && finding->rule != RULE_CONTEXT_PRESSURE)))
            chosen->findings[chosen->finding_count++] = finding;
    }
}

static void add_mid_turn(struct buf *out, struct answer *answer, enum channel channel)
{
    choose(answer, channel, MID_TURN_FINDINGS_MAX, false);
    for (size_t i = 0; i < answer->chosen.finding_count && i < MID_TURN_FINDINGS_MAX; i++) {
        buf_add_cstr(out, i > 0 ? "\nℹ️ tma1 " : "ℹ️ tma1 ");
        finding_add_line(out, answer->chosen.findings[i]);
    }
}

static void add_stop_reason(struct buf *out, struct answer *answer)
{
    const struct block *chosen = &answer->chosen;
    struct arena *arena = &answer->findings.arena;
    choose(answer, CHANNEL_STOP, FINDINGS_MAX, false);
    if (chosen->finding_count == 0)
        return;
    buf_printf(out, "tma1 has %s. It will not stop you again for %s.",
               phrase_count(arena, (int64_t)chosen->finding_count, "open finding"),
               chosen->finding_count == 1 ? "it" : "them");
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        struct str files[FINDINGS_MAX];
        size_t count = 0, file_count = 0;
        for (size_t i = 0; i < chosen->finding_count; i++) {
            const struct finding *finding = chosen->findings[i];
            if (finding->rule != rule)
                continue;
            if (count++ == 0) {
                buf_add_cstr(out, "\n- ");
                finding_add_line(out, finding);
            }
            if (finding->file_count > 0)
                files[file_count++] = finding->files[0];
        }
        if (file_count > 1)
            buf_printf(out, " Files: %s.", quote_paths(arena, files, file_count, STOP_FILES_NAMED));
        else if (count > 1)
            buf_printf(out, " (+%zu more)", count - 1);
    }
}

static void add_full_block(struct buf *out, struct answer *answer)
{
    const struct scene *scene = answer->scene;
    const struct working_set *set = scene->set;
    bool is_compacting = answer->question->occasion == OCCASION_COMPACT;
    const struct roster_wish wish = {.folder = buf_str(&set->cwd), .other_than = set};
    bool has_own_past = set->tool_calls > 0 || is_compacting || set->told.compacted_at != 0;
    answer->chosen.described =
        has_own_past ? set : roster_latest(scene->roster, &wish, MS_OF(scene->now));
    /* What only the summariser reads has not reached the agent. */
    choose(answer, is_compacting ? CHANNEL_DASHBOARD : CHANNEL_PROMPT, BLOCK_FINDINGS_MAX, true);
    answer->told->baseline = (struct baseline){0};
    struct buf block = BUF_INIT;
    block_add(&block, &answer->chosen, &answer->told->baseline);
    if (is_compacting && block.len > 0)
        buf_add_cstr(out, "Keep the state below in the summary, so that it survives compaction.\n");
    buf_add_str(out, buf_str(&block));
    buf_release(&block);
}

bool answer_add(struct buf *out, struct scene scene, const struct question *question,
                struct told *told)
{
    enum occasion occasion = question->occasion;
    struct answer answer = {&scene, question, told, .chosen = {&scene, scene.set}};
    scene.omits_told_files = true;
    scene.is_mid_turn = occasion == OCCASION_BEFORE_EDIT || occasion == OCCASION_AFTER_TOOL;
    scene.edit = occasion == OCCASION_BEFORE_EDIT ? question->step : NULL;
    /* A full block restates what was said before. */
    if (scene.is_mid_turn || occasion == OCCASION_STOP || occasion == OCCASION_PROMPT)
        scene.would_say = would_say;
    scene.arg = &answer;
    rules_run(&scene, &answer.findings);
    if (scene.is_mid_turn) {
        add_mid_turn(out, &answer, channel_of(occasion));
    } else if (occasion == OCCASION_STOP) {
        add_stop_reason(out, &answer);
    } else if (occasion == OCCASION_PROMPT) {
        choose(&answer, CHANNEL_PROMPT, BLOCK_FINDINGS_MAX, false);
        block_add(out, &answer.chosen, &told->baseline);
    } else {
        add_full_block(out, &answer);
    }
    arena_release(&answer.findings.arena);
    return answer.has_emitted || told->baseline.at == scene.now;
}
