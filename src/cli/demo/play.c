#include "play.h"

#include "tma1/base/clock.h"

#include <string.h>

#define OPENING_TOKENS 21000
#define BYTES_PER_TOKEN 4
#define LOG_BYTES 36000
/* Two of these take a live session's context past the threshold of a finding. */
#define LIVE_LOG_BYTES 140000
#define CACHE_LIFE_MS (5 * MS_PER_MINUTE)
/* How long the user of a live session takes to come back to it. */
#define ABSENCE_MS (8 * 60 * 1000)

/* Takes over `text`. */
static const char *keep(struct play *play, struct buf *text)
{
    const char *kept = arena_copy(&play->arena, str_of(buf_cstr(text))).ptr;
    buf_release(text);
    return kept;
}

const char *play_text(struct play *play, const char *pattern)
{
    struct buf text = BUF_INIT;
    uint64_t name = hash_bytes(str_of(play->move.id ? play->move.id : play->id));
    sample_add_text(&text, pattern, play->part.project, play->part.subject, name);
    return keep(play, &text);
}

static int pick(struct play *play, int least, int most)
{
    return stage_pick(&play->luck, least, most);
}

void play_init(struct play *play, struct stage *stage, const struct part *part, uint64_t seed,
               int64_t start_ms)
{
    *play = (struct play){.stage = stage, .part = *part, .luck = seed, .now_ms = start_ms};
    struct hash hash = {0};
    char digits[HASH_TEXT_SIZE];
    hash_add_int(&hash, (int64_t)seed);
    const char *hex = hash_format(hash, digits).ptr;
    struct arena *arena = &play->arena;
    play->id = arena_printf(arena, "%.8s-%.4s-4%.3s-8%.3s-%.12s", hex, hex + 8, hex + 12, hex + 15,
                            hex + 18)
                   .ptr;
    play->cwd = arena_printf(arena, "%s/%s", stage ? stage->home : "", part->project->name).ptr;
    play->branch = play_text(play, part->task->branch);
    play->title = play_text(play, part->task->title);
    play->new_tokens = OPENING_TOKENS + pick(play, 0, 6000);
    play->detours = pick(play, 0, 7) == 0 && !part->is_live ? pick(play, 15, 33) : pick(play, 0, 5);
    if (stage)
        part->voice->begin(play);
}

void play_release(struct play *play)
{
    buf_release(&play->lines);
    arena_release(&play->arena);
}

static void use_file(struct play *play, enum tool_kind tool, const char *name, const char *result)
{
    struct move *move = &play->move;
    name = play_text(play, name);
    move->tool = tool;
    move->target = arena_printf(&play->arena, "%s/%s", play->cwd, name).ptr;
    move->command = arena_printf(&play->arena, "cat %s", name).ptr;
    move->result = play_text(play, result);
}

static void edit_file(struct play *play, const char *name, const char *hunk)
{
    use_file(play, TOOL_EDIT, name, hunk);
    struct played_edit *edit = arena_alloc(&play->arena, sizeof(*edit));
    *edit = (struct played_edit){play_text(play, name), play->move.result, play->last_edit};
    play->last_edit = edit;
}

/* Code that is the same whenever that file is read. */
static const char *code_of(struct play *play, const char *name)
{
    const struct sample_project *project = play->part.project;
    const char *hunk = name == project->files[1] ? project->test_hunk : project->code_hunk;
    uint64_t luck = hash_bytes(str_of(play_text(play, name)));
    struct buf hunks = BUF_INIT, code = BUF_INIT;
    for (int count = stage_pick(&luck, 8, 36); count > 0; count--) {
        sample_add_text(&hunks, hunk, project, play->part.subject, luck + (uint64_t)count * 37);
        buf_add_cstr(&hunks, " \n");
    }
    sample_add_side(&code, buf_cstr(&hunks), true);
    buf_release(&hunks);
    return keep(play, &code);
}

static const char *long_log(struct play *play)
{
    const char *subject = play->part.project->subjects[play->part.subject];
    size_t bytes = play->part.is_live ? LIVE_LOG_BYTES : LOG_BYTES;
    struct buf log = BUF_INIT;
    while (log.len < bytes)
        buf_printf(&log, "WARN slow %s lookup: %d ms\n", subject, pick(play, 280, 340));
    return keep(play, &log);
}

static void run(struct play *play, const char *command, const char *output, int longest_ms)
{
    struct move *move = &play->move;
    move->tool = TOOL_SHELL;
    move->target = move->command = play_text(play, command);
    move->result = play_text(play, output);
    move->tool_ms = pick(play, longest_ms / 3, longest_ms);
}

/* Fills in the move's tool, and returns the tokens that its result adds. */
static int choose_tool(struct play *play, char letter)
{
    const struct sample_project *project = play->part.project;
    struct move *move = &play->move;
    switch (letter) {
    case 's':
    case 'd':
        run(play, "rg -l {}", project->files[0], 300);
        move->tool = letter == 's' ? TOOL_SEARCH : TOOL_AGENT;
        move->target = play_text(play, letter == 's' ? "{}" : "Find every caller of the {} code");
        move->tool_ms = letter == 's' ? move->tool_ms : pick(play, 20000, 40000);
        return pick(play, 200, 900);
    case 'r': {
        const char *name = project->files[pick(play, 0, SAMPLE_FILES - 1)];
        use_file(play, TOOL_READ, name, code_of(play, name));
        return (int)strlen(move->result) / BYTES_PER_TOKEN;
    }
    case 'b':
        run(play, "cat logs/production.log", long_log(play), 900);
        return (int)strlen(move->result) / BYTES_PER_TOKEN;
    case 'e':
        move->says = pick(play, 0, 1) ? "I see the cause. I will change it where it starts." : "";
        edit_file(play, project->files[pick(play, 0, 3) ? 0 : 2], project->code_hunk);
        return 150;
    case 't':
        edit_file(play, project->files[1], project->test_hunk);
        return 150;
    case 'p':
    case 'f':
        move->fails = letter == 'f';
        run(play, project->test, move->fails ? project->test_fails : project->test_passes, 14000);
        return move->fails ? 1800 : 300;
    case 'l':
        run(play, project->lint, "", 6000);
        return 60;
    case 'w':
        run(play, project->deploy, "Done.", 3);
        move->needs_permission = true;
        move->tool_ms = ABSENCE_MS;
        return 60;
    default:
        run(play, "git diff --stat", " 2 files changed, 9 insertions(+), 1 deletion(-)", 90);
        return 200;
    }
}

static void make_call(struct play *play)
{
    const struct sample_turn *turn = &play->part.task->turns[play->turn];
    const struct voice *voice = play->part.voice;
    char letter = *(play->detours > 0 ? &"rsr"[play->detours-- % 3] : play->next_move++);
    struct move *move = &play->move;
    *move = (struct move){
        .id = arena_printf(&play->arena, "%.8s%04d", play->id, ++play->moves_made).ptr,
        .says = letter == '\0' ? play_text(play, turn->answer) : "",
        .fresh_tokens = play->new_tokens,
        .cached_tokens = play->context_tokens,
        .target = "",
        .command = "",
        .result = "",
    };
    move->output_tokens = strchr("et", letter) ? pick(play, 500, 2400) : pick(play, 90, 520);
    move->call_ms = pick(play, 700, 2200) + move->output_tokens * 9;
    move->tool_ms = pick(play, 8, 90);
    if (letter == 'x') {
        if (play->stage && voice->refusal)
            voice->refusal(play, move);
        play->now_ms += ABSENCE_MS;
        return;
    }
    play->context_tokens += play->new_tokens;
    play->new_tokens = move->output_tokens + (letter == '\0' ? 0 : choose_tool(play, letter));
    if (play->stage)
        voice->call(play, move);
    play->now_ms += move->tool_ms;
    play->awaits_result = letter != '\0';
    if (letter != '\0')
        return;

    int64_t pause_ms = MS_PER_SECOND * (play->part.is_live ? 20 : pick(play, 30, 480));
    if (pause_ms > CACHE_LIFE_MS) {
        play->new_tokens += play->context_tokens;
        play->context_tokens = 0;
    }
    play->now_ms += pause_ms;
    play->next_move = NULL;
    play->turn++;
}

static void step(struct play *play)
{
    const struct voice *voice = play->part.voice;
    const struct sample_turn *turns = play->part.task->turns;
    if (play->awaits_result) {
        play->awaits_result = false;
        if (play->stage)
            voice->result(play, &play->move);
        play->now_ms += pick(play, 3000, 9000);
    } else if (play->next_move) {
        play->next_move += *play->next_move == '|';
        make_call(play);
    } else if (play->turn < COUNT_OF(play->part.task->turns) && turns[play->turn].prompt) {
        play->next_move = turns[play->turn].moves;
        play->turn_ms = play->now_ms;
        if (play->stage)
            voice->prompt(play, play_text(play, turns[play->turn].prompt));
        play->now_ms += pick(play, 3000, 9000);
    } else {
        if (play->stage && voice->end)
            voice->end(play);
        play->is_over = true;
    }
}

void play_until(struct play *play, int64_t ms)
{
    while (!play->is_over && play->now_ms <= ms)
        step(play);
    if (play->lines.len > 0)
        stage_append(play->stage, play->path, buf_str(&play->lines));
    buf_clear(&play->lines);
}

int64_t play_time_to_mark(const struct part *part, uint64_t seed)
{
    struct play play;
    play_init(&play, NULL, part, seed, 0);
    int64_t last_ms = 0;
    while (!play.is_over && !(play.next_move && *play.next_move == '|')) {
        last_ms = play.now_ms;
        step(&play);
    }
    play_release(&play);
    return last_ms;
}
