/* A project's files: the block in its instructions, and the line in its .gitignore. */
#include "lines.h"
#include "parts.h"
#include "user_file.h"

#include "tma1/base/embedded.h"

#include <stdlib.h>
#include <string.h>

#define START_MARKER "<!-- tma1:start -->"
#define END_MARKER "<!-- tma1:end -->"
#define BLOCK_NOTE "has block"

extern const struct embedded_file instruction_files[];

/* From the start of the first marker's line to the end of the second's. Empty without markers. */
struct block {
    size_t start;
    size_t end;
};

static struct str line_at(struct str text, size_t offset)
{
    return str_trim(str_skip(str_head(text, lines_next(text, offset)), offset));
}

static int find_block(struct str text, struct block *block, struct error *err)
{
    *block = (struct block){0};
    if (lines_check(text, err) < 0)
        return -1;
    bool has_started = false;
    for (size_t at = lines_first(text); at < text.len; at = lines_next(text, at)) {
        if (str_is(line_at(text, at), START_MARKER)) {
            if (has_started)
                return lines_error(text, at, "a second " START_MARKER, err);
            has_started = true;
            block->start = at;
        } else if (str_is(line_at(text, at), END_MARKER)) {
            if (!has_started || block->end > 0)
                return lines_error(text, at, END_MARKER " without its " START_MARKER, err);
            block->end = lines_next(text, at);
        }
    }
    if (has_started && block->end == 0)
        return lines_error(text, block->start, START_MARKER " without its " END_MARKER, err);
    return 0;
}

static int add_block(const struct change *change, struct buf *text, struct error *err)
{
    (void)change;
    struct block block;
    if (find_block(buf_str(text), &block, err) < 0)
        return -1;
    if (block.end > 0)
        lines_splice(text, block.start, block.end, instruction_files[0].content);
    else
        lines_append_block(text, instruction_files[0].content);
    return 0;
}

static int remove_block(const struct change *change, struct buf *text, struct error *err)
{
    (void)change;
    struct block block;
    if (find_block(buf_str(text), &block, err) < 0)
        return -1;
    if (block.end > 0)
        lines_cut_block(text, block.start, block.end);
    return 0;
}

static int add_ignore_line(const struct change *change, struct buf *text, struct error *err)
{
    (void)change;
    struct str all = buf_str(text);
    if (lines_check(all, err) < 0)
        return -1;
    for (size_t at = lines_first(all); at < all.len; at = lines_next(all, at)) {
        struct str line = line_at(all, at);
        line = str_skip(line, str_starts(line, "!"));
        if (str_is(str_skip(line, str_starts(line, "/")), CONTEXT_FILE))
            return 0;
    }
    lines_insert(text, text->len, STR(CONTEXT_FILE "\n"));
    return 0;
}

/* With links resolved, since CLAUDE.md is often one to AGENTS.md. */
static const char *in_project(struct site *site, const char *name)
{
    const char *path = site_format(site, "%s/%s", site->request->project, name);
    char *real = realpath(path, NULL);
    path = real ? site_format(site, "%s", real) : path;
    free(real);
    return path;
}

static const char *instructions_of(struct site *site, const struct adapter *adapter)
{
    for (const char *const *name = adapter->instructions; *name; name++) {
        if (path_exists(in_project(site, *name)))
            return in_project(site, *name);
    }
    return in_project(site, adapter->instructions[0]);
}

static bool is_first_visit(struct site *site, const char *path)
{
    return !map_put(&site->reported, str_of(path), site);
}

void project_add(struct site *site, const struct adapter *adapter)
{
    const struct change block = {instructions_of(site, adapter), "instructions", add_block,
                                 .mode = 0666};
    if (is_first_visit(site, block.path) && change_file(site, &block) != STEP_FAILED) {
        is_first_visit(site, instructions_of(site, adapter));
        receipt_put(&site->receipt, block.path, BLOCK_NOTE, site->request->project);
    }
    const struct change line = {in_project(site, ".gitignore"), "ignores " CONTEXT_FILE,
                                add_ignore_line, .mode = 0666, .is_lasting = true};
    if (is_first_visit(site, line.path))
        change_file(site, &line);
}

static const struct adapter *other_reader(struct site *site, const char *path,
                                          const bool staying[SETUP_ADAPTER_COUNT])
{
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++) {
        if (staying[i] && adapters[i]->instructions &&
            strcmp(instructions_of(site, adapters[i]), path) == 0)
            return adapters[i];
    }
    return NULL;
}

void project_remove(struct site *site, const struct adapter *adapter,
                    const bool staying[SETUP_ADAPTER_COUNT])
{
    for (const char *const *name = adapter->instructions; *name; name++) {
        const char *path = in_project(site, *name);
        if (!is_first_visit(site, path))
            continue;
        const struct adapter *reader = other_reader(site, path, staying);
        if (!reader)
            change_file(site,
                        &(struct change){path, "instructions", remove_block, .is_undoing = true});
        else if (file_mentions(path, START_MARKER))
            site_report(site, STEP_SKIPPED, path,
                        site_format(site, "%s still uses the instructions", reader->title));
    }
}

void project_name_others(struct site *site)
{
    struct note note;
    for (size_t cursor = site->receipt.count; receipt_next(&site->receipt, &cursor, &note);) {
        if (strcmp(note.key, BLOCK_NOTE) != 0 || !is_first_visit(site, note.file))
            continue;
        if (!file_mentions(note.file, START_MARKER))
            receipt_forget_file(&site->receipt, note.file);
        else
            site_report(site, STEP_SKIPPED, note.file,
                        site_format(site,
                                    "another project's instructions; remove them with "
                                    "'tma1 uninstall --adapter all --project %s'",
                                    shell_word(site, note.value)));
    }
}
