#include "parts.h"

/* In the order in which they speak. */
const struct part *const parts[] = {
    &memory_part, &docket_part, &recall_part,  &work_part,   &briefing_part,
    &garden_part, &lookup_part, &project_part, &report_part, NULL,
};

const struct operation *operation_at(size_t index)
{
    for (const struct part *const *part = parts; *part; part++) {
        for (const struct operation *at = (*part)->operations; at && at->name; at++) {
            if (index-- == 0)
                return at;
        }
    }
    return NULL;
}

const struct operation *operation_named(struct str name)
{
    const struct operation *operation;
    for (size_t i = 0; (operation = operation_at(i)); i++) {
        if (str_is(name, operation->name))
            return operation;
    }
    return NULL;
}
