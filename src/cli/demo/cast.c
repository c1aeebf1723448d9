#include "cast.h"

#include "repository.h"

#include "tma1/base/clock.h"

#include <time.h>

#define OPUS "claude-opus-5-6"
#define SONNET "claude-sonnet-5-6"
#define GPT "gpt-5.6-sol"
/* So many of the latest sessions have not committed their edits. */
#define UNCOMMITTED_SESSIONS 2
#define LIVE_SEEDS 1000000
/* By now every session of the history is over, and too old to be at odds with a live one. */
#define LAST_START_AGO_MS (135 * MS_PER_MINUTE)

static const struct part regulars[] = {
    {&claude_code_voice, OPUS},  {&codex_voice, GPT},        {&claude_code_voice, SONNET},
    {&copilot_voice, "gpt-5.4"}, {&claude_code_voice, OPUS}, {&codex_voice, GPT},
    {&claude_code_voice, OPUS},
};

static const struct {
    struct part part;
    int seconds_past_mark;
} live_parts[CAST_LIVE_SESSIONS] = {
    {{&claude_code_voice, OPUS, &sample_projects[0], &sample_waiting, 0, true}, 95},
    {{&claude_code_voice, OPUS, &sample_projects[1], &sample_stuck, 1, true}, 15},
    {{&claude_code_voice, SONNET, &sample_projects[3], &sample_refused, 4, true}, 200},
    {{&claude_code_voice, SONNET, &sample_projects[2], &sample_busy, 0, true}, 0},
    {{&codex_voice, GPT, &sample_projects[2], &sample_busy, 2, true}, 0},
};

/* Gives every file that a session may edit some code from before the history. */
static void note_first_code(struct repository *repository, const struct sample_project *project,
                            int64_t ms)
{
    for (int subject = 0; subject < SAMPLE_SUBJECTS; subject++) {
        size_t files = subject == 0 ? SAMPLE_FILES : SAMPLE_OWN_FILES;
        for (size_t file = 0; file < files; file++) {
            struct buf path = BUF_INIT, hunk = BUF_INIT;
            sample_add_text(&path, project->files[file], project, subject, 0);
            sample_add_text(&hunk, file == 1 ? project->test_hunk : project->code_hunk, project,
                            subject, (uint64_t)subject);
            repository_note(repository, buf_cstr(&path), buf_cstr(&hunk), "Add the first code", ms);
            buf_release(&path);
            buf_release(&hunk);
        }
    }
}

static void write_session(struct stage *stage, struct repository repositories[], uint64_t number,
                          int64_t start_ms)
{
    uint64_t luck = number;
    struct part part = regulars[number % COUNT_OF(regulars)];
    /* The first projects are the busiest. */
    part.project =
        &sample_projects[stage_pick(&luck, 0, stage_pick(&luck, 1, SAMPLE_PROJECTS - 1))];
    part.task = &sample_tasks[stage_pick(&luck, 0, SAMPLE_TASKS - 1)];
    part.subject = stage_pick(&luck, 0, SAMPLE_SUBJECTS - 1);
    struct play play;
    play_init(&play, stage, &part, luck, start_ms);
    play_until(&play, INT64_MAX);
    struct repository *repository = &repositories[part.project - sample_projects];
    int64_t commit_ms = number < UNCOMMITTED_SESSIONS ? 0 : play.now_ms;
    for (const struct played_edit *edit = play.last_edit; edit; edit = edit->earlier)
        repository_note(repository, edit->path, edit->hunk, play.title, commit_ms);
    play_release(&play);
}

/* How much work is done at that local time, in percent. */
static int busyness(int64_t ms)
{
    time_t seconds = (time_t)(ms / MS_PER_SECOND);
    struct tm local;
    if (!localtime_r(&seconds, &local) || local.tm_hour < 8 || local.tm_hour > 21)
        return 0;
    if (local.tm_wday == 0 || local.tm_wday == 6)
        return 7;
    return local.tm_hour < 18 ? 42 : 12;
}

void cast_write_history(struct stage *stage, int days, int64_t now_ms)
{
    struct repository repositories[SAMPLE_PROJECTS] = {0};
    uint64_t luck = 1, number = 0;
    int64_t ms = now_ms - LAST_START_AGO_MS;
    for (; ms > now_ms - days * MS_PER_DAY; ms -= stage_pick(&luck, 25, 75) * MS_PER_MINUTE) {
        /* Whatever the hour, each regular has worked lately. */
        if (stage_pick(&luck, 1, 100) <= busyness(ms) || number < COUNT_OF(regulars))
            write_session(stage, repositories, number++, ms);
    }
    for (size_t i = 0; i < SAMPLE_PROJECTS; i++) {
        note_first_code(&repositories[i], &sample_projects[i], ms);
        repository_write(&repositories[i], stage, sample_projects[i].name, ms - MS_PER_HOUR);
        repository_release(&repositories[i]);
    }
}

static void start_live(struct cast *cast, struct stage *stage, size_t slot, int64_t now_ms)
{
    struct part part = live_parts[slot].part;
    uint64_t seed = LIVE_SEEDS + cast->started;
    if (cast->started++ < CAST_LIVE_SESSIONS) {
        now_ms -= play_time_to_mark(&part, seed);
        now_ms -= live_parts[slot].seconds_past_mark * MS_PER_SECOND;
    } else {
        part.subject = (int)(seed % SAMPLE_SUBJECTS);
        play_release(&cast->plays[slot]);
    }
    play_init(&cast->plays[slot], stage, &part, seed, now_ms);
}

void cast_advance(struct cast *cast, struct stage *stage, int64_t now_ms)
{
    for (size_t slot = 0; slot < CAST_LIVE_SESSIONS; slot++) {
        struct play *play = &cast->plays[slot];
        if (!play->stage || play->is_over)
            start_live(cast, stage, slot, now_ms);
        play_until(play, now_ms);
    }
    stage_export(stage, "claude-code", "logs", &stage->logs);
    stage_export(stage, "claude-code", "traces", &stage->spans);
    stage_export(stage, "claude-code", "metrics", &stage->metrics);
}

void cast_release(struct cast *cast)
{
    for (size_t slot = 0; slot < CAST_LIVE_SESSIONS; slot++)
        play_release(&cast->plays[slot]);
}
