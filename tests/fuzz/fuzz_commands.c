/* Text from a tool call: as a command line, as its output, as a patch, and quoted for a model. */
#include "fuzz.h"
#include "tma1/perception/check.h"
#include "tma1/perception/shell.h"

#include "tma1/agents/derive.h"
#include "tma1/base/text.h"
#include "tma1/perception/quote.h"

#include <stdlib.h>
#include <string.h>

#define CWD STR("/work/shop")

static void on_read(struct str path, void *arg)
{
    (void)arg;
    assert(is_clean_text(path));
}

static void check_command(struct arena *arena, struct str text)
{
    struct shell_line line = {text, CWD, arena};
    struct simple_command command;
    for (size_t left = text.len; shell_next(&line, &command); left = line.rest.len) {
        assert(line.rest.len < left && command.count >= 1 && command.count <= SHELL_WORDS_MAX);
        for (const struct str *word = command.words; word < command.words + command.count; word++)
            assert(word->ptr >= text.ptr && word->ptr + word->len <= text.ptr + text.len);
    }
    shell_find_reads(arena, text, CWD, on_read, NULL);
    struct check check;
    if (check_parse(arena, text, CWD, &check))
        assert(check.part_count <= CHECK_PARTS_MAX && check_covers(&check, &check));
}

static void assert_list(const struct buf *list)
{
    assert(list->len == 0 || is_clean_json(buf_str(list)));
}

static void check_output(struct str text)
{
    struct buf signature = BUF_INIT, tests = BUF_INIT, places = BUF_INIT;
    derive_failure(text, &signature, &tests);
    assert(signature.len <= DERIVE_SIGNATURE_MAX && is_clean_text(buf_str(&signature)));
    (void)derive_names_cause(buf_str(&signature));
    (void)derive_verdict(text, &places);
    (void)derive_summary(text);
    assert_list(&tests);
    assert_list(&places);
    buf_release(&places);
    buf_release(&tests);
    buf_release(&signature);
}

static void check_edits(struct str text)
{
    struct edits edits = {0};
    edits_add_file(&edits, STR("a.c"), CWD);
    edits_add_replacement(&edits, text, text);
    assert(edits.lines_added == 0 && edits.lines_removed == 0);
    edits_add_replacement(&edits, text_cut(text, text.len / 2), text);
    edits_add_hunks(&edits, text);
    edits_add_apply_patch(&edits, text, CWD);
    assert(edits.patch.len <= DERIVE_PATCH_MAX);
    assert_list(&edits.files);
    edits_release(&edits);
}

static void check_quoted(const char *quoted)
{
    assert(is_clean_text(str_of(quoted)) && !strpbrk(quoted, "\n\r\x1b"));
    assert(!str_contains(str_of(quoted), "</"));
}

void fuzz_commands(struct str input)
{
    struct arena arena = {0};
    struct buf repaired = BUF_INIT;
    text_add_repaired(&repaired, input);
    /* No byte to spare, so that the sanitizer sees a read past the end. */
    char *copy = memcpy(xmalloc(repaired.len), buf_cstr(&repaired), repaired.len);
    struct str text = {copy, repaired.len};
    check_command(&arena, text);
    check_output(text);
    check_edits(text);
    check_quoted(quote_text(&arena, input));
    check_quoted(quote_name(&arena, input));
    check_quoted(quote_path(&arena, input));
    free(copy);
    buf_release(&repaired);
    arena_release(&arena);
}
