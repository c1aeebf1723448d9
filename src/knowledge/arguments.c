#include "tma1/knowledge/arguments.h"

#include "tma1/base/nearest.h"
#include "tma1/base/text.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

#define QUOTED_MAX 64

static const struct parameter common_parameters[COMMON_PARAMETERS] = {
    {"project"}, {"session"}, {"cwd"}};

static const char *const type_phrases[] = {
    [ARGUMENT_TEXT] = "a string",        [ARGUMENT_NUMBER] = "a whole number",
    [ARGUMENT_SWITCH] = "true or false", [ARGUMENT_LIST] = "a list of strings",
    [ARGUMENT_OBJECT] = "an object",     [ARGUMENT_OBJECTS] = "a list of objects",
};

/* The operation's own come first. NULL past the last. */
static const struct parameter *parameter_at(const struct arguments *arguments, size_t place)
{
    size_t own = 0;
    while (arguments->parameters[own].name)
        own++;
    if (place < own)
        return &arguments->parameters[place];
    return place - own < COMMON_PARAMETERS ? &common_parameters[place - own] : NULL;
}

static bool find_place(const struct arguments *arguments, struct str name, size_t *place)
{
    const struct parameter *parameter;
    for (*place = 0; (parameter = parameter_at(arguments, *place)); ++*place) {
        if (str_is(name, parameter->name))
            return true;
    }
    return false;
}

static int refuse_unknown(const struct arguments *arguments, struct str name, struct error *err)
{
    struct nearest nearest = {text_cut(name, QUOTED_MAX)};
    const struct parameter *parameter;
    for (size_t place = 0; (parameter = parameter_at(arguments, place)); place++)
        nearest_offer(&nearest, parameter->name);
    return error_set_code(err, EINVAL, "unknown argument '%.*s'; the nearest is '%s'",
                          STR_ARG(nearest.typed), nearest.word ? nearest.word : "");
}

static bool is_wordlike(struct span value)
{
    return span_type(value) == SPAN_STRING || span_type(value) == SPAN_NUMBER;
}

static bool is_object(struct span value)
{
    return span_type(value) == SPAN_OBJECT;
}

static bool is_array_of(struct span value, bool (*fits)(struct span element))
{
    struct span element;
    for (struct span_cursor at = span_elements(value); span_next_element(&at, &element);) {
        if (!fits(element))
            return false;
    }
    return span_type(value) == SPAN_ARRAY;
}

/* What a string holds, where that is an array or object. */
static struct span unwrapped(struct arena *arena, struct span value)
{
    struct span inner;
    if (span_type(value) != SPAN_STRING || span_parse(span_text(arena, value), &inner, NULL) < 0)
        return value;
    return is_object(inner) || span_type(inner) == SPAN_ARRAY ? inner : value;
}

static bool settle(struct span *value, enum argument_type type, struct arena *arena)
{
    int64_t number;
    if (type == ARGUMENT_TEXT)
        return is_wordlike(*value);
    if (type == ARGUMENT_NUMBER)
        return span_int(*value, &number);
    if (type == ARGUMENT_SWITCH)
        return span_type(*value) == SPAN_BOOL || span_is(*value, "true") ||
               span_is(*value, "false");
    *value = unwrapped(arena, *value);
    if (type == ARGUMENT_LIST)
        return is_wordlike(*value) || is_array_of(*value, is_wordlike);
    if (type == ARGUMENT_OBJECT)
        return is_object(*value);
    if (is_object(*value)) {
        struct buf text = BUF_INIT;
        buf_add_char(&text, '[');
        buf_add_str(&text, span_source(*value)); /* which may hold a NUL */
        buf_add_char(&text, ']');
        struct str array = arena_take(arena, &text);
        *value = (struct span){array.ptr, array.len};
    }
    return is_array_of(*value, is_object);
}

static int take(struct arguments *arguments, struct str name, struct span value, struct error *err)
{
    size_t place;
    bool means_body = str_is(name, "content") || str_is(name, "text");
    if (!find_place(arguments, name, &place) &&
        !(means_body && find_place(arguments, STR("body"), &place)))
        return refuse_unknown(arguments, name, err);
    const struct parameter *parameter = parameter_at(arguments, place);
    bool takes_blank = parameter->type == ARGUMENT_TEXT || parameter->type == ARGUMENT_LIST;
    if (!span_given(value) || (!takes_blank && span_is(value, "")))
        return 0;
    if (span_given(arguments->values[place]))
        return error_set_code(err, EINVAL, "'%s' is given twice", parameter->name);
    if (!settle(&value, parameter->type, arguments->arena))
        return error_set_code(err, EINVAL, "'%s' must be %s", parameter->name,
                              type_phrases[parameter->type]);
    arguments->values[place] = value;
    return 0;
}

int arguments_read(struct arguments *arguments, const struct parameter parameters[],
                   struct span given, struct arena *arena, struct error *err)
{
    *arguments = (struct arguments){.parameters = parameters, .arena = arena};
    if (span_given(given) && !is_object(given))
        return error_set_code(err, EINVAL, "the arguments must be an object");
    if (given.len > KNOWLEDGE_REQUEST_MAX)
        return error_set_code(err, EINVAL, "the arguments are larger than 1 MiB");
    struct span name, value;
    for (struct span_cursor at = span_members(given); span_next_member(&at, &name, &value);) {
        if (take(arguments, span_text(arena, name), value, err) < 0)
            return -1;
    }
    for (const struct parameter *parameter = parameters; parameter->name; parameter++) {
        bool is_blank = parameter->type == ARGUMENT_TEXT &&
                        argument_trimmed(arguments, parameter->name).len == 0;
        if (parameter->is_required && (is_blank || !argument_is_given(arguments, parameter->name)))
            return error_set_code(err, EINVAL, "'%s' is required", parameter->name);
    }
    return 0;
}

struct span argument_json(const struct arguments *arguments, const char *name)
{
    size_t place;
    bool is_parameter = find_place(arguments, str_of(name), &place);
    assert(is_parameter);
    return arguments->values[place];
}

bool argument_is_given(const struct arguments *arguments, const char *name)
{
    return span_given(argument_json(arguments, name));
}

static struct str text_of(struct arena *arena, struct span value)
{
    return span_type(value) == SPAN_NUMBER ? arena_copy(arena, span_source(value))
                                           : span_text(arena, value);
}

struct str argument_text(const struct arguments *arguments, const char *name)
{
    return text_of(arguments->arena, argument_json(arguments, name));
}

struct str argument_trimmed(const struct arguments *arguments, const char *name)
{
    return arena_copy(arguments->arena, str_trim(argument_text(arguments, name)));
}

int64_t argument_number(const struct arguments *arguments, const char *name, int64_t fallback)
{
    return span_int_or(argument_json(arguments, name), fallback);
}

int64_t argument_limit(const struct arguments *arguments, const char *name, int64_t fallback,
                       int64_t most)
{
    int64_t limit = argument_number(arguments, name, 0);
    if (limit == 0)
        return fallback;
    return limit < 1 ? 1 : limit > most ? most : limit;
}

bool argument_switch(const struct arguments *arguments, const char *name)
{
    struct span value = argument_json(arguments, name);
    return span_is_true(value) || span_is(value, "true");
}

static void add_item(struct buf *items, struct arena *arena, struct str text)
{
    struct str item = arena_copy(arena, str_trim(text));
    if (item.len > 0)
        buf_add(items, &item, sizeof(item));
}

struct text_list argument_list(const struct arguments *arguments, const char *name)
{
    struct arena *arena = arguments->arena;
    struct span value = argument_json(arguments, name), element;
    struct buf items = BUF_INIT;
    for (struct span_cursor at = span_elements(value); span_next_element(&at, &element);)
        add_item(&items, arena, text_of(arena, element));
    struct str rest = text_of(arena, value), piece;
    while (str_split(&rest, ',', &piece))
        add_item(&items, arena, piece);
    struct str *kept = arena_alloc(arena, items.len + 1);
    memcpy(kept, buf_cstr(&items), items.len);
    struct text_list list = {kept, items.len / sizeof(*kept)};
    buf_release(&items);
    return list;
}

struct span arguments_of_listing(const struct arguments *arguments)
{
    static const char *const passed[] = {"limit", "cursor", "project"};
    struct writer out = {0};
    write_open(&out, NULL, '{');
    struct span_cursor filter = span_members(argument_json(arguments, "filter"));
    for (struct span name, value; span_next_member(&filter, &name, &value);)
        write_span(&out, span_text(arguments->arena, name).ptr, value);
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        if (argument_is_given(arguments, passed[i]))
            write_span(&out, passed[i], argument_json(arguments, passed[i]));
    }
    write_close(&out, '}');
    struct str json = arena_take(arguments->arena, &out.text);
    return (struct span){json.ptr, json.len};
}

int choice_find(struct str word, const char *const choices[], const char *what, struct error *err)
{
    struct buf listed = BUF_INIT;
    for (int i = 0; choices[i]; i++) {
        if (str_is_nocase(word, choices[i])) {
            buf_release(&listed);
            return i;
        }
        buf_printf(&listed, "%s%s", i > 0 ? ", " : "", choices[i]);
    }
    error_set_code(err, EINVAL, "unknown %s '%.*s'; the choices are %s", what,
                   STR_ARG(text_cut(word, QUOTED_MAX)), buf_cstr(&listed));
    buf_release(&listed);
    return -1;
}
