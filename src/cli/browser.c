#include "browser.h"

#include "tma1/base/error.h"
#include "tma1/cli/terminal.h"

#include <stdlib.h>
#include <uv.h>

/* NULL where there is no desktop. */
static const char *browser_program(void)
{
    const char *chosen = getenv("BROWSER");
    if (str_of(chosen).len > 0)
        return chosen;
#ifdef __APPLE__
    return getenv("SSH_CONNECTION") ? NULL : "open";
#else
    bool has_desktop = str_of(getenv("DISPLAY")).len + str_of(getenv("WAYLAND_DISPLAY")).len > 0;
    return has_desktop ? "xdg-open" : NULL;
#endif
}

void browser_open(const char *url)
{
    const char *program = browser_program();
    uv_loop_t loop;
    if (!program || uv_loop_init(&loop) < 0)
        return;
    char *arguments[] = {xstrdup(program), xstrdup(url), NULL};
    const uv_process_options_t options = {
        .file = program, .args = arguments, .flags = UV_PROCESS_DETACHED};
    uv_process_t process;
    int rc = uv_spawn(&loop, &process, &options);
    if (rc < 0) {
        struct error err;
        error_set(&err, "cannot open a browser with '%s': %s", program, uv_strerror(rc));
        terminal_complain("warning", str_of(err.message));
    }
    uv_close((uv_handle_t *)&process, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    free(arguments[0]);
    free(arguments[1]);
}
