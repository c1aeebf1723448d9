#include "tma1/cli/usage_flags.h"

#include "tma1/cli/project_flag.h"
#include "tma1/http/form.h"

#include <stdlib.h>

int usage_flags_read(const struct invocation *invocation, const char *by, struct usage_query *query,
                     struct buf *form, struct error *err)
{
    struct str options[USAGE_OPTION_COUNT];
    for (size_t i = 0; i < USAGE_OPTION_COUNT; i++)
        options[i] =
            str_of(i == USAGE_OPTION_BY ? by : flag_value(invocation, usage_option_names[i]));
    char *project = project_flag_resolve(flag_value(invocation, "project"));
    if (!project)
        return error_errno(err, "cannot find the working directory");
    options[USAGE_OPTION_PROJECT] = str_of(project);

    int rc = usage_query_parse(query, options, err);
    if (rc == 0) {
        /* The daemon's own zone may be another. */
        options[USAGE_OPTION_TIMEZONE] = str_of(zone_name(query->zone));
        for (size_t i = 0; i < USAGE_OPTION_COUNT; i++) {
            if (options[i].len > 0)
                form_add(form, usage_option_names[i], options[i]);
        }
    }
    free(project);
    return rc;
}
