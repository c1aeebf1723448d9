#include "otlp_write.h"

#include "otlp_row.h"

#include "tma1/base/text.h"

static int write_signal(struct otlp_row *row, const struct otlp_request *request)
{
    if (otlp_request_traces(request))
        return otlp_write_traces(row, otlp_request_traces(request));
    if (otlp_request_logs(request))
        return otlp_write_logs(row, otlp_request_logs(request));
    return otlp_write_metrics(row, otlp_request_metrics(request));
}

int otlp_write(struct catalog *catalog, struct otlp_request *request, struct buf *reply,
               struct error *err)
{
    struct error failure = {0};
    struct otlp_row row = {.catalog = catalog, .err = &failure};
    otlp_request_repair_text(request);
    int rc = write_signal(&row, request);
    if (rc == 0 && row.refused > 0) {
        text_add_repaired(&row.text, str_of(row.refusal.message));
        otlp_reply_add_rejected(reply, row.refused, buf_str(&row.text));
    }
    otlp_row_release(&row);
    return rc < 0 ? error_set_code(err, failure.code, "%s", failure.message) : 0;
}
