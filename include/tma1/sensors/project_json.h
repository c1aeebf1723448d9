/* A project's view as the results of the MCP tools get_build_status, get_external_changes and
 * get_project_state. Each writes one object, which has a "note" when there is nothing to tell. */
#ifndef TMA1_SENSORS_PROJECT_JSON_H
#define TMA1_SENSORS_PROJECT_JSON_H

#include "tma1/base/json_writer.h"
#include "tma1/sensors/sensors.h"

#define CHANGES_DEFAULT_MINUTES 30

void project_write_build(struct writer *out, const char *name, const struct project_view *view,
                         int64_t now_ms);
/* Those of the last CHANGES_DEFAULT_MINUTES. */
void project_write_changes(struct writer *out, const char *name, const struct project_view *view,
                           int64_t now_ms);
/* Those of the last `minutes`. A `partial_error` that is not empty says why some may be missing. */
void project_write_changes_since(struct writer *out, const char *name,
                                 const struct project_view *view, int64_t minutes,
                                 struct str partial_error, int64_t now_ms);
void project_write_state(struct writer *out, const char *name, const struct project_view *view,
                         int64_t now_ms);

#endif
