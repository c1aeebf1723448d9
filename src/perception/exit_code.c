#include "exit_code.h"

#include "tma1/perception/check.h"

#include "tma1/base/fs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The line is nearly always the last, and small; it can hold the command's output several times. */
static const int64_t tail_sizes[] = {(int64_t)16 * 1024, (int64_t)2 * 1024 * 1024};

bool exit_code_is_wanted(const struct record *tool, struct str path)
{
    const struct agent *agent = agent_named(tool->origin.agent_source);
    const struct tool *call = &tool->tool;
    if (call->outcome != OUTCOME_OK || call->exit_code.known ||
        call->verdict == VERDICT_UNFINISHED || call->id.len == 0)
        return false;
    if (!agent || !str_starts(path, "/") || agent_file_form(agent, path) != FILE_LINES)
        return false;
    struct arena scraps = {0};
    struct check check;
    bool is_check = check_parse(&scraps, call->command, tool->origin.cwd, &check);
    arena_release(&scraps);
    return is_check;
}

static bool take_from_line(struct record *tool, struct str path, struct str line)
{
    const struct agent *agent = agent_named(tool->origin.agent_source);
    struct span json;
    if (!str_contains(line, tool->tool.id.ptr) || span_parse(line, &json, NULL) < 0)
        return false;
    struct transcript file = {.path = path, .offset = 1, .state = xcalloc(1, agent->state_size)};
    struct records records = {0};
    agent->read_line(&file, json, &records);
    bool is_found = false;
    for (const struct record *record = records.first; record; record = record->next) {
        const struct tool *end = &record->tool;
        if (record->kind != RECORD_TOOL || !str_equal(end->id, tool->tool.id) ||
            !end->exit_code.known)
            continue;
        tool->tool.exit_code = end->exit_code;
        tool->tool.outcome = end->outcome;
        tool->tool.end_rank = end->end_rank;
        is_found = true;
    }
    records_release(&records);
    free(file.state);
    return is_found;
}

bool exit_code_find(struct record *tool, struct str path)
{
    int fd = open(path.ptr, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat info;
    struct buf tail = BUF_INIT;
    bool is_found = false;
    int64_t start = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? info.st_size : 0;
    for (size_t i = 0; i < COUNT_OF(tail_sizes) && start > 0 && !is_found; i++) {
        start = info.st_size > tail_sizes[i] ? info.st_size - tail_sizes[i] : 0;
        buf_clear(&tail);
        if (fs_read_at(fd, start, (size_t)(info.st_size - start), &tail) < 0)
            break;
        struct str line;
        for (struct str rest = buf_str(&tail); str_split(&rest, '\n', &line);)
            is_found |= take_from_line(tool, path, line);
    }
    buf_release(&tail);
    close(fd);
    return is_found;
}
