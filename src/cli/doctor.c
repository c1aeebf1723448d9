#include "doctor_print.h"
#include "lock.h"

#include "tma1/base/clock.h"
#include "tma1/base/version.h"
#include "tma1/cli/command.h"
#include "tma1/cli/terminal.h"
#include "tma1/doctor/doctor.h"
#include "tma1/http/client.h"
#include "tma1/http/form.h"

#define DAEMON_PATIENCE_MS (30 * MS_PER_SECOND)

static void see_sources(const struct source *sources, size_t count, void *doctor)
{
    doctor_see_sources(doctor, sources, count);
}

static int ask_daemon(const struct config *config, const struct lock_holder *daemon,
                      struct buf *report, struct error *err)
{
    struct buf folders = BUF_INIT;
    struct buf form = BUF_INIT;
    struct buf url = BUF_INIT;
    sources_add_places(&folders, config->home);
    form_add(&form, "version", str_of(tma1_version));
    form_add(&form, "folders", buf_str(&folders));
    buf_printf(&url, "%s/api/doctor?%s", daemon->url, form.data);
    const struct http_call call = {
        .url = url.data, .timeout_ms = DAEMON_PATIENCE_MS, .bearer = daemon->token};
    int status = http_fetch(&call, report, err);
    buf_release(&url);
    buf_release(&form);
    buf_release(&folders);
    if (status < 0)
        return -1;
    struct span json;
    (void)span_parse(buf_str(report), &json, NULL);
    if (status != 200 || !span_given(span_get(json, "problems")))
        return error_set(err, "it answered with status %d", status);
    return 0;
}

/* The daemon's own, or else one made here. */
static void get_report(const struct config *config, struct buf *report)
{
    struct lock_holder holder;
    struct error silence;
    bool has_daemon = lock_find_daemon(config, &holder);
    if (has_daemon && ask_daemon(config, &holder, report, &silence) == 0)
        return;
    struct doctor *doctor = doctor_new(config);
    if (has_daemon)
        doctor_see_silent_daemon(doctor, holder.pid, silence.message);
    sources_survey(config, see_sources, doctor);
    buf_clear(report);
    buf_add_str(report, doctor_examine(doctor));
    doctor_free(doctor);
}

static int run_doctor(const struct invocation *invocation, struct error *err)
{
    struct config config;
    if (config_load(&config, true, err) < 0)
        return -1;
    struct buf json = BUF_INIT;
    struct buf out = BUF_INIT;
    struct span report;
    get_report(&config, &json);
    (void)span_parse(buf_str(&json), &report, NULL);
    if (flag_value(invocation, "json")) {
        terminal_add_json(&out, buf_str(&json));
        buf_add_char(&out, '\n');
    } else {
        doctor_add_text(&out, report);
    }
    int rc = command_print(buf_str(&out), err);
    if (rc == 0 && span_is(span_get(report, "status"), "fail"))
        rc = 1;
    buf_release(&out);
    buf_release(&json);
    config_release(&config);
    return rc;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Check the daemon, the disk and each agent, and say how to fix what is wrong",
    .details = "Needs no daemon, and changes nothing. Exits with 1 when a check fails.",
    .flags = {{"json", NULL, "print the report as GET /api/doctor gives it"}},
    .run = run_doctor,
};
