#include "site.h"

#include "program.h"
#include "user_file.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

bool path_exists(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0;
}

const char *site_format(struct site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&site->arena, format, arguments).ptr;
    va_end(arguments);
    return text;
}

/* As for tma1-hook, only an address other than a wildcard leads away from 127.0.0.1. */
static void find_address(struct site *site)
{
    struct str given = str_of(site->config->host);
    if (str_starts(given, "[") && str_ends(given, "]"))
        given = str_skip(str_head(given, given.len - 1), 1);
    const char *host = arena_copy(&site->arena, given).ptr;
    struct in6_addr v6;
    struct in_addr v4;
    bool is_v6 = inet_pton(AF_INET6, host, &v6) == 1 && !IN6_IS_ADDR_UNSPECIFIED(&v6);
    if (is_v6 || (inet_pton(AF_INET, host, &v4) == 1 && v4.s_addr != htonl(INADDR_ANY) &&
                  v4.s_addr != htonl(INADDR_LOOPBACK)))
        site->host = host;
    site->url_host = !site->host ? "127.0.0.1" : site_format(site, is_v6 ? "[%s]" : "%s", host);
    site->url = site_format(site, "http://%s:%d", site->url_host, site->config->port);
}

bool site_leads_to_port(struct site *site, struct str url, int port)
{
    const char *const hosts[] = {"127.0.0.1", "localhost", "[::1]", site->url_host};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        const char *origin = site_format(site, "http://%s:%d", hosts[i], port);
        if (str_is(url, origin) || str_starts(url, site_format(site, "%s/", origin)))
            return true;
    }
    return false;
}

static int find_programs(struct site *site, struct error *err)
{
    char path[PATH_MAX];
    size_t size = sizeof(path);
    int rc = uv_exepath(path, &size);
    /* Linux marks a program that has been replaced since it started. */
    struct str program = rc < 0 ? STR_EMPTY : str_of(path);
    if (str_ends(program, " (deleted)"))
        program.len -= strlen(" (deleted)");
    site->program = arena_copy(&site->arena, program).ptr;
    site->hook_program = site_format(site, "%.*s/tma1-hook", STR_ARG(path_parent(program)));
    return rc < 0 ? error_set(err, "cannot find this program: %s", uv_strerror(rc)) : 0;
}

/* The home folder is locked because it is always there, and because two installs with different
 * data directories still edit the same files. */
static void take_lock(struct site *site)
{
    site->lock = open(site->config->home, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (site->lock >= 0 && flock(site->lock, LOCK_EX) < 0 && errno == EINTR)
        continue;
}

int site_open(struct site *site, const struct config *config, const struct setup_request *request,
              struct error *err)
{
    *site = (struct site){.config = config, .request = request, .lock = -1};
    find_address(site);
    if (find_programs(site, err) < 0)
        return -1;
    if (request && !request->is_dry_run)
        take_lock(site);
    if (receipt_load(&site->receipt, config->data_dir, err) < 0 && request)
        return -1;
    struct str paths = str_of(site_format(site, "%s%s", site->program, config->data_dir));
    if (text_clean_length(paths) < paths.len)
        return error_set(err, "agents' files cannot name '%s' or '%s': a path is not UTF-8",
                         site->program, config->data_dir);
    return 0;
}

void site_close(struct site *site)
{
    if (site->lock >= 0)
        close(site->lock);
    map_release(&site->reported, NULL);
    receipt_release(&site->receipt);
    arena_release(&site->arena);
}

const char *site_place(struct site *site, const struct place *place)
{
    const char *home = site->config->home;
    struct str folder = str_of(place->variable ? getenv(place->variable) : NULL);
    if (folder.len == 0)
        return site_format(site, "%s/%s", home, place->usual);
    char cwd[PATH_MAX];
    const char *base = "";
    if (str_is(folder, "~") || str_starts(folder, "~/")) {
        base = home;
        folder = str_skip(folder, 1);
    } else if (!str_starts(folder, "/") && getcwd(cwd, sizeof(cwd))) {
        base = site_format(site, "%s/", cwd);
    }
    while (str_ends(folder, "/"))
        folder.len--;
    return site_format(site, "%s%.*s%s%s", base, STR_ARG(folder), *place->moved ? "/" : "",
                       place->moved);
}

const char *site_file(struct site *site, const struct agent_file *file)
{
    const char *path = site_place(site, &file->place);
    const char *other =
        file->other_ending ? site_format(site, "%s%s", path, file->other_ending) : "";
    return path_exists(other) ? other : path;
}

struct str site_fill(struct site *site, const struct adapter *adapter, const char *template)
{
    const struct setting values[] = {
        {"$PROGRAM", site->program},
        {"$SOURCE", adapter->agent_source},
        {"$PORT", site_format(site, "%d", site->config->port)},
        {"$DATA", site->config->data_dir},
        {"$URL", site->url},
    };
    struct buf out = BUF_INIT, quoted = BUF_INIT;
    for (struct str rest = str_of(template); rest.len > 0;) {
        size_t i = 0;
        while (i < COUNT_OF(values) && !str_starts(rest, values[i].path))
            i++;
        if (i == COUNT_OF(values)) {
            buf_add_char(&out, rest.ptr[0]);
            rest = str_skip(rest, 1);
            continue;
        }
        buf_clear(&quoted);
        json_add_string(&quoted, str_of(values[i].value));
        buf_add(&out, quoted.data + 1, quoted.len - 2);
        rest = str_skip(rest, strlen(values[i].path));
    }
    buf_release(&quoted);
    return arena_take(&site->arena, &out);
}

bool site_read(struct site *site, const struct agent_file *file, struct document *doc)
{
    *doc = (struct document){file->syntax, site_file(site, file), &site->receipt};
    struct user_file found;
    doc->failed = user_file_read(&found, doc->file, &doc->error) < 0;
    if (!doc->failed)
        document_open(doc, buf_str(&found.text));
    user_file_release(&found);
    return !doc->failed;
}

void site_report(struct site *site, enum step_kind kind, const char *path, const char *text)
{
    site->request->report(&(struct step){kind, path, text}, site->request->arg);
}

bool site_has_agent(struct site *site, const struct adapter *adapter)
{
    return path_exists(site_place(site, &adapter->folder)) ||
           program_find(&site->arena, adapter->program);
}

static int refuse_adapter(struct str name, struct error *err)
{
    struct buf names = BUF_INIT;
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++)
        buf_printf(&names, "%s, ", adapters[i]->name);
    error_set(err, "unknown adapter '%.*s'; give one of %sor all", STR_ARG(name), buf_cstr(&names));
    buf_release(&names);
    return -1;
}

int site_choose(struct site *site, bool (*is_in_all)(struct site *, const struct adapter *),
                bool chosen[SETUP_ADAPTER_COUNT], struct error *err)
{
    struct str rest = str_of(site->request->adapters), name;
    if (rest.len == 0)
        return refuse_adapter(rest, err);
    while (str_split(&rest, ',', &name)) {
        name = str_trim(name);
        bool is_all = str_is(name, "all"), is_known = is_all;
        for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++) {
            bool is_named =
                str_is(name, adapters[i]->name) || str_is(name, adapters[i]->agent_source);
            is_known |= is_named;
            chosen[i] |= is_named || (is_all && is_in_all(site, adapters[i]));
        }
        if (!is_known)
            return refuse_adapter(name, err);
    }
    return 0;
}
