/* Memories, their index, the embedding server and the docket. */
#include "examination.h"

#include "tma1/knowledge/docket.h"
#include "tma1/knowledge/inspect.h"

static void note_ailment(enum ailment ailment, struct str path, struct str detail, void *arg)
{
    struct doctor *doctor = arg;
    const char *word = shell_quote(&doctor->arena, path.ptr);
    struct problem problem = {LEVEL_WARN, "knowledge"};
    switch (ailment) {
    case AILMENT_DATABASE:
        problem.level = LEVEL_FAIL;
        problem.message = DOCTOR_TEXT(doctor, "%s", detail.ptr);
        problem.fix = DOCTOR_TEXT(doctor, "ls -l %s", word);
        break;
    case AILMENT_FILE:
        problem.message = DOCTOR_TEXT(doctor, "'%s' is left out: %s", path.ptr, detail.ptr);
        problem.fix = DOCTOR_TEXT(doctor, "${EDITOR:-vi} %s", word);
        break;
    case AILMENT_INDEX:
        problem.level = LEVEL_INFO;
        problem.message = DOCTOR_TEXT(doctor, "the index has yet to follow '%s'", path.ptr);
        problem.fix = doctor_tma1(doctor, "knowledge reindex");
        break;
    case AILMENT_FOLDER:
        problem.level = LEVEL_INFO;
        problem.message = DOCTOR_TEXT(doctor, "the folder '%s' of the project '%s' is gone",
                                      path.ptr, detail.ptr);
        problem.fix = doctor_tma1(doctor, DOCTOR_TEXT(doctor, "knowledge unmap %s", word));
        problem.advice = "if it has moved, use 'tma1 knowledge map' on the new one";
        break;
    case AILMENT_GARDENER:
        problem.message = DOCTOR_TEXT(doctor, "the gardener did not finish: %s", detail.ptr);
        problem.fix = doctor_tma1(doctor, "garden run");
        break;
    }
    doctor_note(doctor, problem);
}

static void check_docket(struct doctor *doctor)
{
    const struct docket_config *docket = &doctor->config.docket;
    struct docket_health health = docket_check(docket);
    write_int(&doctor->report, "observations", health.observations);
    if (health.state == DOCKET_ABSENT || health.state == DOCKET_SOUND)
        return;
    const char *word = shell_quote(&doctor->arena, docket->path);
    doctor_note(doctor,
                (struct problem){health.state == DOCKET_UNGUARDED ? LEVEL_WARN : LEVEL_FAIL,
                                 "docket", DOCTOR_TEXT(doctor, "%s", health.problem.message),
                                 DOCTOR_TEXT(doctor, "%s %s*",
                                             health.state == DOCKET_EXPOSED ? "chmod 600" : "ls -l",
                                             word)});
}

void doctor_check_knowledge(struct doctor *doctor)
{
    struct knowledge_inspection inspection = {doctor->config.data_dir, doctor->config.home,
                                              note_ailment, doctor};
    bool is_on = feature_is_on(&doctor->config.knowledge, FEATURE_KNOWLEDGE);
    write_open(&doctor->report, "knowledge", '{');
    write_bool(&doctor->report, "on", is_on);
    if (is_on) {
        knowledge_inspect(&inspection);
        write_int(&doctor->report, "items", inspection.items);
        check_docket(doctor);
    }
    write_close(&doctor->report, '}');
    if (doctor->embedding_failure)
        doctor_note(doctor,
                    (struct problem){LEVEL_WARN, "embeddings", doctor->embedding_failure,
                                     doctor_tma1(doctor, "knowledge embeddings"),
                                     "recall goes by keywords alone until the server answers"});
}
