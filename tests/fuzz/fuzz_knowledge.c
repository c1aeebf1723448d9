/* The input is a memory's file, a note's, and the arguments of every operation. */
#include "../../src/knowledge/memory/markdown.h"
#include "fuzz.h"

#include "tma1/knowledge/operation.h"

static void check_same_list(struct text_list one, struct text_list other)
{
    assert(one.count == other.count);
    for (size_t i = 0; i < one.count; i++)
        assert(str_equal(one.items[i], other.items[i]));
}

/* Saving refuses a text that cannot be read back; one that can must say the same. */
static void check_file(struct arena *arena, struct str text, bool is_note)
{
    struct item item, again;
    if (markdown_read(arena, text, is_note, &item, NULL) < 0)
        return;
    assert(is_clean_text(item.description) && is_clean_text(item.body));
    item.kind = is_note ? STR(NOTE_KIND) : STR("gotcha");
    struct buf saved = BUF_INIT;
    markdown_write(&saved, &item);
    if (markdown_read(arena, buf_str(&saved), is_note, &again, NULL) == 0) {
        assert(str_equal(item.id, again.id) && str_equal(item.description, again.description));
        assert(str_equal(item.body, again.body) && item.favorite == again.favorite);
        check_same_list(item.tags, again.tags);
        check_same_list(item.files, again.files);
    }
    buf_release(&saved);
}

static void check_arguments(struct arena *arena, const struct operation *operation,
                            struct span json)
{
    struct arguments arguments;
    if (arguments_read(&arguments, operation->parameters, json, arena, NULL) < 0)
        return;
    for (const struct parameter *at = operation->parameters; at->name; at++) {
        assert(!at->is_required || argument_is_given(&arguments, at->name));
        if (at->type == ARGUMENT_NUMBER)
            assert(argument_limit(&arguments, at->name, 1, 2) <= 2);
        if (at->type == ARGUMENT_OBJECTS && argument_is_given(&arguments, at->name))
            assert(span_type(argument_json(&arguments, at->name)) == SPAN_ARRAY);
        struct text_list list = argument_list(&arguments, at->name);
        for (size_t i = 0; i < list.count; i++)
            assert(list.items[i].len > 0);
    }
}

void fuzz_knowledge(struct str input)
{
    struct arena arena = {0};
    check_file(&arena, input, false);
    check_file(&arena, input, true);
    struct span json;
    bool is_json = span_parse(input, &json, NULL) == 0;
    const struct operation *operation;
    for (size_t i = 0; is_json && (operation = operation_at(i)); i++)
        check_arguments(&arena, operation, json);
    arena_release(&arena);
}
