#include "tma1/perception/quote.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <ctype.h>
#include <string.h>

#define QUOTED_BYTES_MAX 200
#define SHORT_ID_BYTES 8
#define PATH_BYTES_MAX 60
#define PATH_PARTS_KEPT 3
#define JUST_NOW_MS (5 * MS_PER_SECOND)

/* Controls, line and paragraph separators, and what is invisible or turns the writing around. */
static bool is_unseen(uint32_t c)
{
    return c < ' ' || (c >= 0x7F && c <= 0x9F) || (c >= 0x200B && c <= 0x200F) ||
           (c >= 0x2028 && c <= 0x202E) || (c >= 0x2060 && c <= 0x2069) ||
           (c >= 0xE0000 && c <= 0xE007F);
}

static bool opens_tag(struct str after)
{
    if (after.len > 0 && isalpha((unsigned char)after.ptr[0]))
        return true;
    uint32_t c = ' ';
    while (after.len > 0 && (c == ' ' || is_unseen(c)))
        c = text_next(&after);
    return c == '/';
}

static const char *flatten(struct arena *arena, struct str text, size_t max_bytes, bool is_quoted)
{
    struct buf out = BUF_INIT;
    const char *quote = is_quoted ? "\"" : "";
    buf_add_cstr(&out, quote);
    struct str rest = str_trim(text);
    while (rest.len > 0 && out.len <= max_bytes) {
        uint32_t c = text_next(&rest);
        if (c == '\n')
            buf_add_cstr(&out, " · ");
        else if (is_quoted && (c == '"' || c == '\\'))
            buf_printf(&out, "\\%c", (char)c);
        else if (c == '<' && opens_tag(rest))
            buf_add_cstr(&out, "‹");
        else
            text_add_char(&out, is_unseen(c) ? ' ' : c);
    }
    buf_printf(&out, "%s%s", rest.len > 0 ? "…" : "", quote);
    return arena_take(arena, &out).ptr;
}

const char *quote_line(struct arena *arena, struct str text, size_t max_bytes)
{
    return flatten(arena, text, max_bytes, false);
}

const char *quote_text(struct arena *arena, struct str text)
{
    return flatten(arena, text, QUOTED_BYTES_MAX, true);
}

const char *quote_name(struct arena *arena, struct str name)
{
    bool is_plain = name.len > 0 && name.len <= QUOTED_BYTES_MAX;
    for (size_t i = 0; is_plain && i < name.len; i++)
        is_plain = isalnum((unsigned char)name.ptr[i]) ||
                   (name.ptr[i] != '\0' && strchr("_-./@+", name.ptr[i]));
    return is_plain ? arena_copy(arena, name).ptr : quote_text(arena, name);
}

const char *quote_id(struct arena *arena, struct str id)
{
    return quote_name(arena, text_cut(id, SHORT_ID_BYTES));
}

const char *quote_path(struct arena *arena, struct str path)
{
    struct str above = path;
    for (int i = 0; i < PATH_PARTS_KEPT; i++)
        above = path_parent(above);
    if (path.len > PATH_BYTES_MAX && above.len > 1)
        path = arena_printf(arena, "...%.*s", STR_ARG(str_skip(path, above.len)));
    return quote_name(arena, path);
}

const char *quote_paths(struct arena *arena, const struct str paths[], size_t count, size_t most)
{
    const char *list = "";
    for (size_t i = 0; i < count && i < most; i++)
        list =
            arena_printf(arena, "%s%s%s", list, i > 0 ? ", " : "", quote_path(arena, paths[i])).ptr;
    return count > most ? arena_printf(arena, "%s, +%zu more", list, count - most).ptr : list;
}

const char *phrase_age(struct arena *arena, int64_t age_ms)
{
    static const struct {
        int64_t ms;
        char letter;
    } units[] = {{MS_PER_DAY, 'd'}, {MS_PER_HOUR, 'h'}, {MS_PER_MINUTE, 'm'}, {MS_PER_SECOND, 's'}};
    if (age_ms < JUST_NOW_MS)
        return "just now";
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && age_ms < units[unit].ms)
        unit++;
    return arena_printf(arena, "%lld%c ago", (long long)(age_ms / units[unit].ms),
                        units[unit].letter)
        .ptr;
}

const char *phrase_time(struct arena *arena, int64_t ms)
{
    return clock_local(arena, ms, CLOCK_TIME_OF_DAY);
}

const char *phrase_count(struct arena *arena, int64_t count, const char *noun)
{
    return arena_printf(arena, "%lld %s%s", (long long)count, noun, count == 1 ? "" : "s").ptr;
}
