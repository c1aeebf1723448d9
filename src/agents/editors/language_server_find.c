/* Finds the servers among the processes, as Linux shows them. */
#include "language_server.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROCESS_FILE_MAX ((size_t)16 * 1024 * 1024)
#define READ_STEP 4096
#define TOKEN_MAX 512
#define SOCKET_INODE_COLUMN 9
/* Ours, so that a process in another network namespace is seen to have no port. */
#define SOCKET_TABLE "/proc/self/net/tcp"

/* Such a file does not know its size. Empty when it cannot be read. */
static struct str read_whole(struct arena *arena, const char *folder, const char *name)
{
    struct buf content = BUF_INIT;
    int fd = open(arena_printf(arena, "%s%s", folder, name).ptr, O_RDONLY | O_CLOEXEC);
    for (ssize_t len = fd >= 0; len > 0 && content.len < PROCESS_FILE_MAX;) {
        len = read(fd, buf_reserve(&content, READ_STEP), READ_STEP);
        buf_set_len(&content, content.len + (len > 0 ? (size_t)len : 0));
    }
    if (fd >= 0)
        close(fd);
    return arena_take(arena, &content);
}

/* Of `name=value` or `name` and then `value`, among words that each end with a NUL. */
static struct str value_of(struct str words, const char *name)
{
    for (struct str word; str_split(&words, '\0', &word);) {
        if (str_is(word, name) && str_split(&words, '\0', &word))
            return word;
        if (str_starts(word, name) && str_starts(str_skip(word, strlen(name)), "="))
            return str_skip(word, strlen(name) + 1);
    }
    return STR_EMPTY;
}

static bool serves(struct str arguments, const char *agent)
{
    struct str rest = arguments, program;
    if (!str_split(&rest, '\0', &program) || !str_starts(path_base(program), "language_server"))
        return false;
    if (str_contains(value_of(arguments, "--app_data_dir"), "antigravity"))
        return strcmp(agent, "antigravity") == 0;
    struct str editor = value_of(arguments, "--ide_name");
    return strcmp(agent, "devin") == 0 &&
           (str_starts(editor, "windsurf") || str_starts(editor, "devin"));
}

/* It goes into a header. */
static bool is_token(struct str token)
{
    for (size_t i = 0; i < token.len; i++) {
        if (token.ptr[i] <= ' ' || token.ptr[i] > '~')
            return false;
    }
    return token.len > 0 && token.len <= TOKEN_MAX;
}

/* The port on which that socket listens at 127.0.0.1, or 0. */
static int listening_port(struct str table, struct str inode)
{
    for (struct str line; str_split(&table, '\n', &line);) {
        struct str columns[SOCKET_INODE_COLUMN + 1] = {0};
        size_t count = 0;
        while (count < COUNT_OF(columns) && str_split(&line, ' ', &columns[count]))
            count += columns[count].len > 0;
        bool is_local = str_starts(columns[1], "0100007F:") || str_starts(columns[1], "00000000:");
        if (is_local && str_is(columns[3], "0A") && str_equal(columns[SOCKET_INODE_COLUMN], inode))
            return (int)strtol(columns[1].ptr + strlen("00000000:"), NULL, 16);
    }
    return 0;
}

static void find_ports(struct language_server *server, const char *process, int64_t named_port,
                       struct arena *arena)
{
    struct str table = read_whole(arena, SOCKET_TABLE, "");
    DIR *files = opendir(arena_printf(arena, "%s/fd", process).ptr);
    for (const struct dirent *entry; files && (entry = readdir(files));) {
        char link[64];
        ssize_t len = readlinkat(dirfd(files), entry->d_name, link, sizeof(link));
        struct str inode;
        if (len <= 0 || !str_after((struct str){link, (size_t)len - 1}, "socket:[", &inode))
            continue;
        int port = listening_port(table, inode);
        if (port == 0 || server->port_count == LANGUAGE_SERVER_PORTS_MAX)
            continue;
        size_t place = port == named_port ? 0 : server->port_count;
        server->ports[server->port_count++] = server->ports[place];
        server->ports[place] = port;
    }
    if (files)
        closedir(files);
}

static void look_at(const char *process, const char *agent, struct language_servers *servers,
                    struct arena *arena)
{
    struct stat info;
    if (stat(process, &info) < 0 || info.st_uid != getuid())
        return;
    struct str arguments = read_whole(arena, process, "/cmdline");
    if (!serves(arguments, agent))
        return;
    struct str token = value_of(arguments, "--csrf_token");
    if (token.len == 0) {
        struct str variables = read_whole(arena, process, "/environ");
        token = str_or(value_of(variables, "WINDSURF_CSRF_TOKEN"),
                       value_of(variables, "DEVIN_CSRF_TOKEN"));
    }
    if (!is_token(token))
        return;
    int64_t named_port = 0;
    str_to_int(value_of(arguments, "--server_port"), &named_port);
    struct language_server *server = &servers->items[servers->count++];
    server->token = str_dup(token);
    find_ports(server, process, named_port, arena);
}

int language_servers_find(const char *agent, struct language_servers *servers, struct error *err)
{
    const char *folder = str_or(str_of(getenv("TMA1_PROC_DIR")), STR("/proc")).ptr;
    DIR *processes = opendir(folder);
    if (!processes)
        return error_errno(err, "the editor can be asked only on Linux: cannot list '%s'", folder);
    struct arena arena = {0};
    for (const struct dirent *entry;
         servers->count < LANGUAGE_SERVERS_MAX && (entry = readdir(processes));) {
        int64_t pid;
        if (str_to_int(str_of(entry->d_name), &pid))
            look_at(arena_printf(&arena, "%s/%s", folder, entry->d_name).ptr, agent, servers,
                    &arena);
        arena_clear(&arena);
    }
    arena_release(&arena);
    closedir(processes);
    return servers->count > 0 ? 0
                              : error_set(err, "it is encrypted, and its editor is not running");
}

void language_servers_release(struct language_servers *servers)
{
    for (size_t i = 0; i < servers->count; i++)
        free(servers->items[i].token);
    *servers = (struct language_servers){0};
}
