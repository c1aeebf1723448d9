/* Each agent that has a reader: its files, and what was heard from it. */
#include "examination.h"

#include "tma1/agents/agent.h"
#include "tma1/reports/agent_names.h"

#include <string.h>

static const struct source *source_of(const struct doctor *doctor, const char *agent)
{
    for (size_t i = 0; i < doctor->source_count; i++) {
        if (strcmp(doctor->sources[i].agent, agent) == 0)
            return &doctor->sources[i];
    }
    return NULL;
}

static const struct inspection *inspection_of(const struct inspection inspections[],
                                              const char *agent)
{
    static const struct inspection none = {0};
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++) {
        if (strcmp(inspections[i].agent_source, agent) == 0)
            return &inspections[i];
    }
    return &none;
}

static void check_files(struct doctor *doctor, const struct source *source)
{
    struct writer *out = &doctor->report;
    write_open(out, "files", '{');
    write_open(out, "folders", '[');
    /* Those that exist; without any, all that are looked in. */
    bool has_any = false;
    for (size_t i = 0; i < source->place_count; i++)
        has_any |= source->places[i].exists;
    for (size_t i = 0; i < source->place_count; i++) {
        if (source->places[i].exists || !has_any)
            write_text(out, NULL, str_of(source->places[i].path));
    }
    write_close(out, ']');
    write_int(out, "found", source->files);
    if (doctor->daemon == DAEMON_RUNNING) {
        write_int(out, "pending", source->files_pending);
        write_int(out, "unreadable", source->problem_files);
    }
    write_int(out, "skipped_lines", source->skipped_lines);
    if (source->newest_ms > 0)
        write_time(out, "last_written", source->newest_ms);
    write_close(out, '}');

    if (source->problem_files == 0)
        return;
    const char *message =
        DOCTOR_TEXT(doctor, "%lld %s not counted: %s", (long long)source->problem_files,
                    source->problem_files == 1 ? "file is" : "files are", source->problem);
    doctor_note(doctor, (struct problem){LEVEL_WARN, "files", message, doctor_tma1(doctor, "sync"),
                                         "once the cause is gone"});
}

static void write_part(struct writer *out, const char *name, const struct wiring_part *part)
{
    static const char *const states[] = {
        [WIRING_UNSUPPORTED] = "unsupported",
        [WIRING_ABSENT] = "absent",
        [WIRING_OK] = "ok",
        [WIRING_STALE] = "stale",
        [WIRING_FOREIGN] = "foreign",
        [WIRING_UNREADABLE] = "unreadable",
    };
    write_open(out, name, '{');
    write_text(out, "state", str_of(states[part->state]));
    write_text_if_any(out, "path", str_of(part->path));
    write_text_if_any(out, "target", str_of(part->target));
    write_text_if_any(out, "detail", str_of(part->detail));
}

static void end_part(struct writer *out, int64_t heard_ms)
{
    if (heard_ms > 0)
        write_time(out, "last_heard", heard_ms);
    write_close(out, '}');
}

static void write_wiring(struct writer *out, const struct inspection *inspection,
                         struct hearing heard)
{
    write_part(out, "hooks", &inspection->hooks);
    if (inspection->hooks.state != WIRING_UNSUPPORTED) {
        write_int(out, "events", inspection->hook_count);
        write_int(out, "untrusted", inspection->untrusted_hook_count);
    }
    end_part(out, heard.hook_ms);
    write_part(out, "otlp", &inspection->otlp);
    end_part(out, heard.otlp_ms);
    write_part(out, "mcp", &inspection->mcp);
    end_part(out, 0);
    write_part(out, "skills", &inspection->skills);
    end_part(out, 0);
}

static void check_agent(struct doctor *doctor, const struct inspection *inspection,
                        struct hearing heard)
{
    struct writer *out = &doctor->report;
    const struct source *source = source_of(doctor, doctor->agent);
    bool was_heard = heard.hook_ms > 0 || heard.otlp_ms > 0;
    write_open(out, NULL, '{');
    write_text(out, "agent", str_of(doctor->agent));
    write_text(out, "title", str_of(agent_title(doctor->agent)));
    write_text_if_any(out, "adapter", str_of(inspection->adapter));
    write_bool(out, "found", inspection->found || was_heard || (source && source->files > 0));
    if (source)
        check_files(doctor, source);
    write_wiring(out, inspection, heard);
    if (inspection->found || inspection->installed)
        doctor_check_wiring(doctor, inspection, heard, source ? source->newest_ms : 0);
    write_text(out, "status", str_of(doctor_status(doctor, doctor->agent)));
    write_close(out, '}');
}

static bool is_looked_in(const struct doctor *doctor, struct str folder)
{
    for (size_t i = 0; i < doctor->source_count; i++) {
        for (size_t at = 0; at < doctor->sources[i].place_count; at++) {
            if (str_is(folder, doctor->sources[i].places[at].path))
                return true;
        }
    }
    return false;
}

/* A service seldom has the variables of its user's shell, such as CODEX_HOME. */
static void check_caller_folders(struct doctor *doctor)
{
    struct str folder;
    for (struct str rest = doctor->caller_folders; str_split(&rest, '\n', &folder);) {
        if (is_looked_in(doctor, folder))
            continue;
        const char *message = DOCTOR_TEXT(
            doctor, "the daemon does not read '%.*s', which this shell names", STR_ARG(folder));
        doctor_note_restart(doctor, (struct problem){LEVEL_WARN, "files", message},
                            "with the variables of this shell");
    }
}

void doctor_check_agents(struct doctor *doctor)
{
    struct inspection inspections[SETUP_ADAPTER_COUNT];
    setup_inspect(&doctor->config, &doctor->arena, inspections);
    write_open(&doctor->report, "agents", '[');
    for (size_t i = 0; agent_at(i); i++) {
        doctor->agent = agent_at(i)->name;
        check_agent(doctor, inspection_of(inspections, doctor->agent), doctor->intake.hearings[i]);
    }
    doctor->agent = NULL;
    write_close(&doctor->report, ']');
    check_caller_folders(doctor);
}
