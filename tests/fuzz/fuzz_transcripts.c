/* An agent's file of lines, or its document. The first line is the heading of rig_read_file. */
#include "fuzz.h"
#include "rig.h"

#include <stdlib.h>
#include <string.h>

/* Records are merged after later lines have been read, so none may point into `passing`. */
static void check_borrows_nothing(const struct records *records, struct str passing)
{
    for (const struct record *record = records->first; record; record = record->next) {
        for (size_t at = 0; at + sizeof(struct str) <= sizeof(*record); at += sizeof(uintptr_t)) {
            struct str text;
            memcpy(&text, (const char *)record + at, sizeof(text));
            assert(text.len == 0 || (uintptr_t)text.ptr - (uintptr_t)passing.ptr >= passing.len);
        }
    }
}

static void read_lines(const struct agent *agent, struct transcript *file, struct str rest,
                       struct records *out)
{
    struct str line;
    for (; str_split(&rest, '\n', &line); file->offset += (int64_t)line.len + 1) {
        struct span json;
        (void)agent->may_hold_numbers(file, line);
        if (span_parse(line, &json, NULL) == 0 && span_type(json) == SPAN_OBJECT)
            agent->read_line(file, json, out);
        rig_check(out, NULL);
        check_borrows_nothing(out, line);
        check_borrows_nothing(out, (struct str){file->state, agent->state_size});
        records_clear(out);
    }
}

static void decode(const struct agent *agent, const char *path, struct str content)
{
    struct transcript file = {str_of(path), .state = xcalloc(1, agent->state_size)};
    struct records records = {0};
    struct error err;
    enum file_form form = agent_file_form(agent, file.path);
    if (form == FILE_LINES)
        read_lines(agent, &file, content, &records);
    else if (form == FILE_DOCUMENT && str_trim(content).len > 0 &&
             agent->read_document(&file, content, &records, &err) == 0)
        rig_check(&records, NULL);
    records_release(&records);
    free(file.state);
}

void fuzz_transcripts(struct str input)
{
    struct str content = input, heading, name;
    if (!str_split(&content, '\n', &heading))
        return;
    const struct agent *agent = rig_agent(heading, &name);
    char *path = agent ? scratch_path(name) : NULL;
    if (path)
        decode(agent, path, content);
    free(path);
    if (fuzz_goes_deep(input))
        rig_read_file(heading, content);
}
