#include "manager.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define READ_BYTES 4096

static bool capture(const char *command, struct buf *output)
{
    char *line = xasprintf("exec </dev/null 2>&1; %s", command);
    /* NOLINTNEXTLINE(cert-env33-c): the commands are constants, with no text of the user's */
    FILE *stream = popen(line, "r");
    free(line);
    if (!stream)
        return false;
    while (!feof(stream) && !ferror(stream)) {
        size_t got = fread(buf_reserve(output, READ_BYTES), 1, READ_BYTES, stream);
        buf_set_len(output, output->len + got);
    }
    return pclose(stream) == 0;
}

const struct manager *manager_find(void)
{
    return manager_run("command -v launchctl", NULL) == 0 ? &launchd_manager : &systemd_manager;
}

int manager_run(const char *command, struct error *err)
{
    struct buf output = BUF_INIT;
    int rc = 0;
    if (command && !capture(command, &output))
        rc = error_set(err, "%.*s", STR_ARG(str_or(str_trim(buf_str(&output)), str_of(command))));
    buf_release(&output);
    return rc;
}

struct service_state manager_state(const struct manager *manager)
{
    struct buf answer = BUF_INIT;
    struct service_state state = {.has_exited = true};
    if (capture(manager->query, &answer))
        state = manager->parse_state(buf_str(&answer));
    buf_release(&answer);
    return state;
}

long manager_number(struct str answer, const char *key)
{
    for (struct str line; str_split(&answer, '\n', &line);) {
        line = str_trim(line);
        struct str rest = str_skip(line, strlen(key)), digits;
        int64_t number;
        if (str_starts(line, key) && str_split(&rest, ':', &digits) && str_to_int(digits, &number))
            return (long)number;
    }
    return 0;
}
