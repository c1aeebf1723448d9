#include "steps.h"

#include "parts.h"

static void copy_texts(struct arena *arena, struct str *const texts[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        *texts[i] = arena_copy(arena, *texts[i]);
}

static struct record copy_of(struct arena *arena, const struct record *record)
{
    const struct origin *from = &record->origin;
    struct record copy = {.kind = record->kind, .origin.time_ms = from->time_ms};
    copy.origin.session_id = arena_copy(arena, from->session_id);
    copy.origin.agent_id = arena_copy(arena, from->agent_id);
    copy.origin.cwd = arena_copy(arena, from->cwd);
    if (record->kind == RECORD_CALL) {
        copy.call.model = arena_copy(arena, record->call.model);
        return copy;
    }
    struct tool *tool = &copy.tool;
    *tool = record->tool;
    tool->patch = tool->error_places = STR_EMPTY;
    struct str *const texts[] = {&tool->id,      &tool->name,         &tool->files,
                                 &tool->command, &tool->failed_tests, &tool->error_signature};
    copy_texts(arena, texts, COUNT_OF(texts));
    return copy;
}

struct step_batch *steps_copy(struct arena *arena, const struct records *records,
                              const struct map *skipped)
{
    struct step_batch *first = NULL, **end = &first;
    for (const struct record *record = records->first; record; record = record->next) {
        if ((record->kind != RECORD_TOOL && record->kind != RECORD_CALL) ||
            (skipped && map_get(skipped, record->origin.session_id)))
            continue;
        *end = arena_alloc(arena, sizeof(**end));
        **end = (struct step_batch){.record = copy_of(arena, record)};
        end = &(*end)->next;
    }
    return first;
}

static bool has_failed(const struct tool *tool)
{
    bool exited_well = tool->exit_code.known && tool->exit_code.value == 0;
    return tool->outcome == OUTCOME_FAILED || tool->verdict == VERDICT_FAILED ||
           (tool->exit_code.known && !exited_well) ||
           (tool->verdict == VERDICT_ERRORS && !exited_well);
}

void step_note(struct corpus *corpus, const struct visit *visit, const struct record *record)
{
    struct record kept = *record;
    if (corpus->privacy->omits_text)
        record_drop_text(&kept);
    const struct tool *tool = &kept.tool;
    if (tool->id.len == 0)
        return;
    bool is_news = CORPUS_RUN(
        corpus, "knowledge/steps#note", TEXT_ARG(visit->session), TEXT_ARG(tool->id),
        TEXT_ARG(corpus_time(corpus, record->origin.time_ms - corpus->now_ms)),
        TEXT_ARG(record->origin.agent_id), TEXT_ARG(record->origin.cwd), TEXT_ARG(tool->name),
        TEXT_ARG(str_of(tool_kind_names[tool->kind])), TEXT_ARG(str_or(tool->files, STR("[]"))),
        TEXT_ARG(tool->command), TEXT_ARG(str_of(outcome_names[tool->outcome])),
        tool->exit_code.known ? INT_ARG(tool->exit_code.value) : NULL_ARG,
        INT_ARG(has_failed(tool)), TEXT_ARG(tool->error_signature),
        TEXT_ARG(str_or(tool->failed_tests, STR("[]"))),
        TEXT_ARG(str_of(verdict_names[tool->verdict])));
    for (const struct part *const *part = parts; is_news && *part; part++) {
        if ((*part)->see_step)
            (*part)->see_step(corpus, visit, tool->id);
    }
}

static void note_batch(struct corpus *corpus, const struct step_batch *batch, bool is_writing)
{
    struct visit visit = {0};
    bool is_known = false;
    for (; batch; batch = batch->next) {
        const struct record *record = &batch->record;
        if (!str_equal(visit.session, record->origin.session_id)) {
            visit = (struct visit){record->origin.session_id};
            is_known = CORPUS_RUN(corpus, "knowledge/sessions#find", TEXT_ARG(visit.session));
            if (is_known)
                visit_find(corpus, &visit);
        }
        if (is_known && record->kind == RECORD_TOOL && (visit.is_written || is_writing))
            step_note(corpus, &visit, record);
        else if (is_known && record->kind == RECORD_CALL)
            CORPUS_RUN(corpus, "knowledge/sessions#set_model", TEXT_ARG(visit.session),
                       TEXT_ARG(record->call.model));
    }
}

void steps_note(struct corpus *corpus, const struct step_batch *batch)
{
    note_batch(corpus, batch, false);
}

void steps_note_earlier(struct corpus *corpus, const struct step_batch *batch)
{
    note_batch(corpus, batch, true);
}

static int place_among(struct str name, const char *const names[], int count)
{
    for (int i = 0; i < count; i++) {
        if (str_is(name, names[i]))
            return i;
    }
    return 0;
}

struct tool step_ending(sqlite3_stmt *row, int first)
{
    return (struct tool){
        .outcome = place_among(db_bytes(row, first), outcome_names, OUTCOME_DENIED + 1),
        .exit_code = {.known = sqlite3_column_type(row, first + 1) != SQLITE_NULL,
                      .value = sqlite3_column_int64(row, first + 1)},
        .verdict = place_among(db_bytes(row, first + 2), verdict_names, VERDICT_COUNT),
    };
}

void steps_expire(struct corpus *corpus)
{
    CORPUS_RUN(corpus, "knowledge/steps#expire", TEXT_ARG(corpus_time(corpus, -STEPS_KEPT_MS)));
}
