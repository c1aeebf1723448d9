#include "tma1/config/privacy.h"

#include "tma1/base/json.h"

bool privacy_parse_store_text(struct str value, struct privacy_config *privacy)
{
    bool is_on = str_is_nocase(value, "on") || str_is_nocase(value, "true") || str_is(value, "1");
    bool is_off =
        str_is_nocase(value, "off") || str_is_nocase(value, "false") || str_is(value, "0");
    if (is_on || is_off)
        privacy->omits_text = is_off;
    return is_on || is_off;
}

static bool add_folder(struct buf *list, struct str folder)
{
    if (folder.len == 0)
        return true;
    if ((!str_starts(folder, "/") && !str_starts(folder, "~/") && !str_is(folder, "~")) ||
        str_contains(folder, "*"))
        return false;
    if (list->len > 0)
        buf_add_char(list, ':');
    size_t start = list->len;
    if (str_starts(folder, "~")) {
        buf_add_char(list, '~');
        folder = str_skip(folder, 1);
    }
    for (struct str name; str_split(&folder, '/', &name);) {
        if (str_is(name, ".."))
            return false;
        if (name.len > 0 && !str_is(name, "."))
            buf_printf(list, "/%.*s", STR_ARG(name));
    }
    if (list->len == start)
        buf_add_char(list, '/');
    return true;
}

static bool add_folders(struct buf *list, struct str text)
{
    struct str line, folder;
    while (str_split(&text, '\n', &line)) {
        while (str_split(&line, ':', &folder)) {
            if (!add_folder(list, str_trim(folder)))
                return false;
        }
    }
    return true;
}

static bool add_array(struct buf *list, struct span array)
{
    struct arena arena = {0};
    bool is_valid = true;
    struct span folder;
    for (struct span_cursor at = span_elements(array); is_valid && span_next_element(&at, &folder);)
        is_valid = span_type(folder) == SPAN_STRING && add_folders(list, span_text(&arena, folder));
    arena_release(&arena);
    return is_valid;
}

bool privacy_parse_excluded(struct str value, struct privacy_config *privacy)
{
    struct buf list = BUF_INIT;
    struct span array;
    bool is_array = str_starts(value, "[") && span_parse(value, &array, NULL) == 0;
    bool is_valid = is_array ? add_array(&list, array) : add_folders(&list, value);
    is_valid = is_valid && list.len <= EXCLUDED_MAX_BYTES;
    if (is_valid)
        str_copy(privacy->excluded, sizeof(privacy->excluded), buf_str(&list));
    buf_release(&list);
    return is_valid;
}
