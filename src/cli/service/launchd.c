/* The daemon as a launchd agent. */
#include "manager.h"

#include <string.h>

#define LABEL "ai.tma1.server"
#define PLIST "Library/LaunchAgents/" LABEL ".plist"
#define LOG "Library/Logs/tma1-server.log"
#define DOMAIN_TARGET "gui/$(id -u)"
#define TARGET DOMAIN_TARGET "/" LABEL
#define IS_LOADED "launchctl print " TARGET " >/dev/null 2>&1"

static const struct entity {
    char character;
    const char *text;
} entities[] = {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&apos;"}};

static void add_escaped(struct buf *out, const char *text)
{
    for (; *text; text++) {
        size_t i = 0;
        while (i < COUNT_OF(entities) && entities[i].character != *text)
            i++;
        if (i < COUNT_OF(entities))
            buf_add_cstr(out, entities[i].text);
        else
            buf_add_char(out, *text);
    }
}

static void add_log(struct buf *out, const char *key, const char *home)
{
    buf_printf(out, "  <key>%s</key><string>", key);
    add_escaped(out, home);
    buf_add_cstr(out, "/" LOG "</string>\n");
}

static int add_plist(struct buf *out, const struct service_plan *plan, struct error *err)
{
    (void)err;
    buf_add_cstr(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                      "<!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" "
                      "\"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n"
                      "<!-- " SERVICE_FILE_MARK ". Running that again keeps "
                      "only the variables. -->\n"
                      "<plist version=\"1.0\">\n<dict>\n"
                      "  <key>Label</key><string>" LABEL "</string>\n"
                      "  <key>ProgramArguments</key><array><string>");
    add_escaped(out, plan->program);
    /* A Background process would starve the database, and the usual 20 s can cut a stop short. */
    buf_add_cstr(out, "</string></array>\n"
                      "  <key>RunAtLoad</key><true/>\n"
                      "  <key>KeepAlive</key><true/>\n"
                      "  <key>ProcessType</key><string>Standard</string>\n"
                      "  <key>ExitTimeOut</key><integer>45</integer>\n");
    for (int is_hard = 0; is_hard <= 1; is_hard++)
        buf_printf(out,
                   "  <key>%sResourceLimits</key>\n"
                   "  <dict><key>NumberOfFiles</key><integer>1048576</integer></dict>\n",
                   is_hard ? "Hard" : "Soft");
    add_log(out, "StandardOutPath", plan->home);
    add_log(out, "StandardErrorPath", plan->home);
    buf_add_cstr(out, "  <key>EnvironmentVariables</key>\n  <dict>\n");
    for (size_t i = 0; i < plan->variables->count; i++) {
        buf_add_cstr(out, "    <key>");
        add_escaped(out, plan->variables->items[i].name);
        buf_add_cstr(out, "</key><string>");
        add_escaped(out, plan->variables->items[i].value);
        buf_add_cstr(out, "</string>\n");
    }
    buf_add_cstr(out, "  </dict>\n</dict>\n</plist>\n");
    return 0;
}

/* Takes the next element off `*rest`, which must open with `tag`, and gives its text. */
static bool take_element(struct str *rest, const char *tag, struct buf *text)
{
    struct str escaped, closing;
    buf_clear(text);
    *rest = str_trim(*rest);
    if (!str_starts(*rest, tag))
        return false;
    *rest = str_skip(*rest, strlen(tag));
    if (!str_split(rest, '<', &escaped) || !str_split(rest, '>', &closing))
        return false;
    while (escaped.len > 0) {
        size_t i = 0;
        while (i < COUNT_OF(entities) && !str_starts(escaped, entities[i].text))
            i++;
        bool is_entity = i < COUNT_OF(entities);
        buf_add(text, is_entity ? &entities[i].character : escaped.ptr, 1);
        escaped = str_skip(escaped, is_entity ? strlen(entities[i].text) : 1);
    }
    return true;
}

static void parse_variables(struct str file, struct variables *variables)
{
    struct buf name = BUF_INIT, value = BUF_INIT;
    if (str_after(file, "<key>EnvironmentVariables</key>", &file) &&
        str_after(file, "<dict>", &file)) {
        while (take_element(&file, "<key>", &name) && take_element(&file, "<string>", &value))
            variables_put(variables, buf_str(&name), buf_str(&value));
    }
    buf_release(&name);
    buf_release(&value);
}

static struct service_state parse_state(struct str answer)
{
    long pid = manager_number(answer, "pid = ");
    bool has_failed = manager_number(answer, "last exit code = ") != 0;
    return (struct service_state){pid, .is_loaded = true, .has_exited = pid == 0 && has_failed};
}

const struct manager launchd_manager = {
    .name = "launchd",
    .file = PLIST,
    .log = "tail ~/" LOG,
    .probe = "launchctl print " DOMAIN_TARGET " >/dev/null",
    .enable = "mkdir -p \"$HOME/Library/Logs\" && launchctl enable " TARGET,
    .start = IS_LOADED " || launchctl bootstrap " DOMAIN_TARGET " \"$HOME/" PLIST "\"",
    /* KeepAlive would undo a plain stop. A bootout reports a failure while the agent is ending. */
    .stop = "launchctl bootout " TARGET " || true",
    .query = "launchctl print " TARGET,
    .add_file = add_plist,
    .parse_variables = parse_variables,
    .parse_state = parse_state,
};
