#include "tma1/cli/command.h"

#include "waste_print.h"

#include "tma1/cli/report.h"
#include "tma1/cli/usage_flags.h"
#include "tma1/http/form.h"
#include "tma1/reports/waste.h"

static int run(const struct invocation *invocation, struct error *err)
{
    struct usage_query query = {0};
    struct buf form = BUF_INIT;
    struct str session = str_of(flag_value(invocation, "session"));
    struct str limit_text = str_of(flag_value(invocation, "limit"));
    size_t limit;
    int rc = waste_parse_limit(limit_text, &limit, err);
    if (rc == 0)
        rc = usage_flags_read(invocation, NULL, &query, &form, err);
    if (rc == 0) {
        form_add(&form, "session", session);
        form_add(&form, "limit", limit_text);
        struct report_request request = {
            .path = "/api/waste",
            .form = buf_str(&form),
            .describe =
                flag_value(invocation, "growth") ? waste_print_growth : waste_print_findings,
        };
        rc = report_print(invocation, request, err);
    }
    buf_release(&form);
    usage_query_release(&query);
    return rc;
}

const struct command waste_command = {
    .name = "waste",
    .summary = "Rank the spend that could have been avoided",
    .details = "Finds caches that were written again, large results that stayed in the context,\n"
               "files that were read twice, and failure loops. No dollar is in two findings.",
    .flags =
        {
            USAGE_FILTER_FLAGS,
            {"session", "ID", "only this session: its id, or the start of it"},
            {"limit", "N", "how many findings to list (default: 10)"},
            {"growth", NULL, "show which tools and MCP servers filled the context"},
            {"json", NULL, "print JSON, with both findings and growth"},
        },
    .run = run,
};
