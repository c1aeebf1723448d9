/* The hook scripts in `<data>/hooks`. Their paths never change, so an entry that names one keeps
 * working, and stays trusted, when the port or the program's place does. */
#include "own_files.h"
#include "parts.h"

#include "tma1/base/shell.h"

#include <string.h>

const char *shell_word(struct site *site, const char *text)
{
    return shell_quote(&site->arena, text);
}

const char *script_path(struct site *site, const struct adapter *adapter)
{
    return site_format(site, "%s/hooks/%s", site->config->data_dir, adapter->hooks.script);
}

struct str script_text(struct site *site, const struct adapter *adapter)
{
    const char *program = shell_word(site, site->hook_program);
    const char *host =
        site->host ? site_format(site, "export TMA1_HOST=%s\n", shell_word(site, site->host)) : "";
    return arena_printf(&site->arena,
                        "#!/bin/sh\n"
                        "# Written by tma1 install, and again when the daemon starts.\n"
                        "[ -x %s ] || exit 0\n"
                        "%sexec %s --source %s --port %d --data-dir %s\n",
                        program, host, program, adapter->agent_source, site->config->port,
                        shell_word(site, site->config->data_dir));
}

enum step_kind script_write(struct site *site, const struct adapter *adapter)
{
    return change_own_file(site, script_path(site, adapter), "hook script",
                           script_text(site, adapter), 0700);
}
