#include "hook.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

/* Reads `--name value` or `--name=value` at `*index`, and moves on to its last argument. */
static bool take_flag(char **argv, int *index, const char *name, const char **value)
{
    const char *argument = argv[*index];
    const char *next = argv[*index + 1];
    size_t len = strlen(name);
    if (strncmp(argument, name, len) != 0)
        return false;
    const char *given;
    if (argument[len] == '=')
        given = argument + len + 1;
    else if (argument[len] == '\0' && next && !str_starts(str_of(next), "--"))
        given = argv[++*index];
    else
        return false;
    if (*given)
        *value = given;
    return true;
}

static int parse_port(const char *text)
{
    int64_t port;
    if (str_to_int(str_of(text), &port) && port > 0 && port <= UINT16_MAX)
        return (int)port;
    (void)fprintf(stderr, "tma1-hook: '%s' is not a port\n", text);
    return 0;
}

static char *expand_home(const char *path)
{
    if (strcmp(path, "~") != 0 && !str_starts(str_of(path), "~/"))
        return xstrdup(path);
    const char *home = variable_or("HOME", NULL);
    if (!home) {
        const struct passwd *account = getpwuid(getuid());
        home = account ? account->pw_dir : NULL;
    }
    return home ? xasprintf("%s%s", home, path + 1) : NULL;
}

void options_read(struct options *options, int argc, char **argv)
{
    *options = (struct options){.source = "claude_code", .host = variable_or("TMA1_HOST", "")};
    const char *port = variable_or("TMA1_PORT", "14318");
    const char *data_dir = variable_or("TMA1_DATA_DIR", "~/.tma1");
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            options->wants_help = true;
        else if (!take_flag(argv, &i, "--source", &options->source) &&
                 !take_flag(argv, &i, "--port", &port) &&
                 !take_flag(argv, &i, "--data-dir", &data_dir))
            (void)fprintf(stderr, "tma1-hook: ignoring '%s': unknown, or its value is missing\n",
                          argv[i]);
    }
    options->port = parse_port(port);
    options->data_dir = expand_home(data_dir);
}

void options_release(struct options *options)
{
    free(options->data_dir);
}
