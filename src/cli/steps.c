#include "steps.h"

#include "tma1/api/api.h"
#include "tma1/base/fs.h"
#include "tma1/base/json.h"
#include "tma1/base/mask.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/client.h"

#include <git2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define STATUS_PATIENCE_MS 10000

/* Tabs and a final carriage return stay, so that a diff shows the file's own layout. */
static void print_line(struct str line)
{
    struct buf out = BUF_INIT;
    bool has_return = str_ends(line, "\r");
    line.len -= has_return;
    for (struct str after; str_after(line, "\t", &after); line = after) {
        terminal_add_text(&out, str_head(line, line.len - after.len - 1));
        buf_add_char(&out, '\t');
    }
    terminal_add_text(&out, line);
    buf_add_cstr(&out, has_return ? "\r\n" : "\n");
    (void)command_print(buf_str(&out), NULL);
    buf_release(&out);
}

void steps_say(const char *format, ...)
{
    struct buf line = BUF_INIT;
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&line, format, arguments);
    va_end(arguments);
    print_line(buf_str(&line));
    buf_release(&line);
}

/* The lines beside ours often hold keys, and an agent may be the one that reads this. */
static void print_diff(const struct step *step)
{
    git_libgit2_init();
    git_patch *patch = NULL;
    git_buf text = {0};
    struct str hunks, line;
    if (git_patch_from_buffers(&patch, step->before.ptr, step->before.len, "a", step->after.ptr,
                               step->after.len, "a", NULL) == 0 &&
        git_patch_to_buf(&text, patch) == 0 &&
        str_after((struct str){text.ptr, text.size}, "\n+++ b/a\n", &hunks)) {
        mask_text(text.ptr, text.size);
        steps_say("--- %s", step->kind == STEP_CREATED ? "/dev/null" : step->path);
        steps_say("+++ %s", step->kind == STEP_REMOVED ? "/dev/null" : step->path);
        while (str_split(&hunks, '\n', &line))
            print_line(line);
    }
    git_buf_dispose(&text);
    git_patch_free(patch);
    git_libgit2_shutdown();
}

static const char *label_of(enum step_kind kind, bool is_dry_run)
{
    static const char *const labels[][2] = {
        [STEP_UNCHANGED] = {"unchanged", "unchanged"},
        [STEP_CREATED] = {"created", "would create"},
        [STEP_UPDATED] = {"updated", "would update"},
        [STEP_REMOVED] = {"removed", "would remove"},
        [STEP_SKIPPED] = {"skipped", "skipped"},
        [STEP_FAILED] = {"needs review", "needs review"},
        [STEP_ADVICE] = {"note", "note"},
    };
    return labels[kind][is_dry_run];
}

static void on_step(const struct step *step, void *arg)
{
    struct steps *steps = arg;
    if (step->kind == STEP_AGENT) {
        buf_clear(&steps->heading);
        buf_add_cstr(&steps->heading, step->text);
        return;
    }
    if (steps->heading.len > 0)
        steps_say("%s", steps->heading.data);
    buf_clear(&steps->heading);
    bool is_change =
        step->kind == STEP_CREATED || step->kind == STEP_UPDATED || step->kind == STEP_REMOVED;
    steps->changes += is_change;
    steps->failures += step->kind == STEP_FAILED;
    const char *label = label_of(step->kind, steps->request.is_dry_run);
    if (step->path && *step->text)
        steps_say("  %-12s  %s (%s)", label, step->path, step->text);
    else
        steps_say("  %-12s  %s", label, step->path ? step->path : step->text);
    if (step->kind == STEP_FAILED) {
        char *reason = xasprintf("%s: %s", step->path, step->text);
        terminal_complain(steps->command, str_of(reason));
        free(reason);
    }
    if (is_change && steps->request.is_dry_run && step->before.len + step->after.len > 0)
        print_diff(step);
}

bool steps_find_go_daemon(const struct steps *steps)
{
    if (steps->has_daemon)
        return false;
    char *address = api_address(steps->config.host, steps->config.port);
    char *url = xasprintf("%s/status", address);
    const struct http_call call = {.url = url, .timeout_ms = STATUS_PATIENCE_MS};
    struct buf body = BUF_INIT;
    struct span status;
    struct error err;
    bool is_found =
        http_fetch(&call, &body, &err) > 0 && span_parse(buf_str(&body), &status, NULL) == 0 &&
        span_given(span_get(status, "greptimedb")) && !span_given(span_get(status, "data_dir"));
    buf_release(&body);
    free(url);
    free(address);
    return is_found;
}

static int find_project(struct steps *steps, const char *given, struct error *err)
{
    struct stat info;
    steps->project = realpath(given, NULL);
    if (!steps->project)
        return error_errno(err, "cannot find the project '%s'", given);
    if (stat(steps->project, &info) < 0 || !S_ISDIR(info.st_mode))
        return error_set(err, "the project '%s' is not a folder", given);
    return 0;
}

int steps_init(struct steps *steps, const struct invocation *invocation, struct error *err)
{
    *steps = (struct steps){.command = invocation->command->name};
    const char *project = flag_value(invocation, "project");
    if ((!flag_value(invocation, "skip-project-files") &&
         find_project(steps, project ? project : ".", err) < 0) ||
        config_load(&steps->config, false, err) < 0) {
        free(steps->project);
        return -1;
    }
    steps->has_daemon = lock_find_daemon(&steps->config, &steps->daemon);
    lock_follow_port(&steps->config, steps->has_daemon ? &steps->daemon : NULL);
    steps->request = (struct setup_request){
        .adapters = flag_value(invocation, "adapter"),
        .project = steps->project,
        .is_dry_run = flag_value(invocation, "dry-run") != NULL,
        .report = on_step,
        .arg = steps,
    };
    return 0;
}

void steps_release(struct steps *steps)
{
    config_release(&steps->config);
    buf_release(&steps->heading);
    free(steps->project);
}

int steps_conclude(const struct steps *steps, struct error *err)
{
    if (steps->request.is_dry_run)
        steps_say("This was a dry run: nothing was changed.");
    else if (steps->changes == 0)
        steps_say("Nothing changed.");
    if (steps->failures == 0)
        return 0;
    return error_set(err, "%d %s left untouched; mend what is named above, and run this again",
                     steps->failures, steps->failures == 1 ? "file was" : "files were");
}
