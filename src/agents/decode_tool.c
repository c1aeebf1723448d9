/* The parts of a tool call that look alike for every agent. */
#include "decode.h"

#include "tma1/base/mask.h"
#include "tma1/base/text.h"

#define COMMAND_MAX 4096
#define OUTPUT_END_BYTES ((size_t)64 * 1024)

static bool is_shell_flag(struct span word)
{
    return span_is(word, "-c") || span_is(word, "-lc");
}

struct str command_text(struct records *out, struct span command)
{
    if (span_type(command) != SPAN_ARRAY)
        return records_text(out, command, COMMAND_MAX);
    struct buf text = BUF_INIT;
    struct span word;
    size_t index = 0;
    for (struct span_cursor at = span_elements(command); span_next_element(&at, &word); index++) {
        if (index == 1 && is_shell_flag(word) && str_ends(buf_str(&text), "sh")) {
            buf_clear(&text);
            continue;
        }
        if (text.len > 0)
            buf_add_char(&text, ' ');
        span_add_text(&text, word, COMMAND_MAX + MASK_LOOKAHEAD);
    }
    struct str kept = records_copy(out, buf_str(&text), COMMAND_MAX);
    buf_release(&text);
    return kept;
}

void tool_set_edits(struct tool *tool, struct edits *edits, int64_t rank, struct records *out)
{
    if (edits->files.len > 0)
        mask_json(edits->files.data, edits->files.len);
    tool->files = arena_copy(&out->arena, buf_str(&edits->files));
    if (edits->lines_added > 0 || edits->lines_removed > 0) {
        tool->edit_rank = rank;
        tool->patch = records_copy(out, buf_str(&edits->patch), DERIVE_PATCH_MAX);
        tool->lines_added = KNOWN(edits->lines_added);
        tool->lines_removed = KNOWN(edits->lines_removed);
    }
    edits_release(edits);
}

static struct str keep_list(struct buf *list, struct records *out)
{
    if (list->len > 0)
        mask_json(list->data, list->len);
    return arena_take(&out->arena, list);
}

/* A hook waits while its output is judged. Of a long one, the first error and the summary do. */
static struct str ends_of(struct str output, struct buf *ends)
{
    if (output.len <= 2 * OUTPUT_END_BYTES)
        return output;
    struct str tail = str_skip(output, output.len - OUTPUT_END_BYTES), cut_line;
    str_split(&tail, '\n', &cut_line);
    buf_add_str(ends, text_cut(output, OUTPUT_END_BYTES));
    buf_add_char(ends, '\n');
    buf_add_str(ends, tail);
    return buf_str(ends);
}

void tool_set_output(struct tool *tool, struct str output, bool is_shell, struct records *out)
{
    tool->result_bytes = KNOWN((int64_t)output.len);
    struct buf ends = BUF_INIT;
    output = ends_of(output, &ends);
    struct buf signature = BUF_INIT;
    struct buf tests = BUF_INIT;
    if (is_shell)
        derive_failure(output, &signature, &tests);
    struct str line = buf_str(&signature);
    if (line.len == 0 && tool->outcome > OUTCOME_OK) {
        struct str rest = str_trim(output);
        str_split(&rest, '\n', &line);
    }
    tool->error_signature = records_copy(out, line, DERIVE_SIGNATURE_MAX);
    tool->failed_tests = keep_list(&tests, out);
    struct buf places = BUF_INIT;
    if (is_shell)
        tool->verdict = line.len > 0 ? derive_verdict(output, &places) : derive_summary(output);
    tool->error_places = keep_list(&places, out);
    buf_release(&signature);
    buf_release(&ends);
}

void open_calls_add(struct open_calls *open, struct str id, int64_t note)
{
    uint32_t slot = 0;
    while (slot < OPEN_CALLS_MAX && open->calls[slot].note != 0)
        slot++;
    if (slot == OPEN_CALLS_MAX)
        slot = open->next++ % OPEN_CALLS_MAX;
    open->calls[slot].id_hash = hash_bytes(id);
    open->calls[slot].note = note;
}

int64_t open_calls_take(struct open_calls *open, struct str id)
{
    uint64_t id_hash = hash_bytes(id);
    for (size_t slot = 0; slot < OPEN_CALLS_MAX; slot++) {
        int64_t note = open->calls[slot].note;
        if (note != 0 && open->calls[slot].id_hash == id_hash) {
            open->calls[slot].id_hash = 0;
            open->calls[slot].note = 0;
            return note;
        }
    }
    return 0;
}
