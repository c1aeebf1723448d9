#include "tma1/cli/report.h"

#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"

int report_print(const struct invocation *invocation, struct report_request request,
                 struct error *err)
{
    struct buf reply = BUF_INIT, out = BUF_INIT;
    struct span json;
    int rc = remote_ask(request.path, request.form, &reply, err);
    if (rc == 0 && span_parse(buf_str(&reply), &json, err) < 0)
        rc = error_wrap(err, "cannot read the daemon's reply");
    if (rc == 0 && flag_value(invocation, "json")) {
        terminal_add_json(&out, buf_str(&reply));
        buf_add_char(&out, '\n');
    } else if (rc == 0) {
        request.describe(&out, json, request.arg);
    }
    if (rc == 0)
        rc = command_print(buf_str(&out), err);
    buf_release(&out);
    buf_release(&reply);
    return rc;
}
