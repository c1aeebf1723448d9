/* NOT BUILT */
#include "tma1/sensors/sensors.h"

#include <stdlib.h>

const char *const change_type_names[] = {"file_added", "file_modified", "file_deleted",
                                         "git_commit", "git_branch_switch"};

struct sensors {
    struct project_view view;
};

struct sensors *sensors_start(uv_loop_t *loop, const struct config *config, struct store *store,
                              struct ingest *ingest)
{
    (void)loop, (void)config, (void)store, (void)ingest;
    return xcalloc(1, sizeof(struct sensors));
}

void sensors_close(struct sensors *sensors, void (*closed)(void *arg), void *arg)
{
    free(sensors);
    closed(arg);
}

void sensors_see(struct sensors *sensors, const struct records *records)
{
    (void)sensors, (void)records;
}

void sensors_note_build(struct sensors *sensors, const struct agent_build *build)
{
    (void)sensors, (void)build;
}

const struct project_view *sensors_project(struct sensors *sensors, struct str cwd, int64_t now_ms)
{
    (void)now_ms;
    sensors->view = (struct project_view){.name = cwd, .root = cwd, .tree = cwd};
    return &sensors->view;
}

void sensors_await(struct sensors *sensors, struct str cwd, uint64_t limit_ms,
                   void (*ready)(void *arg), void *arg)
{
    (void)sensors, (void)cwd, (void)limit_ms;
    ready(arg);
}
