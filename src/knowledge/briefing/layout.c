#include "layout.h"

#include <string.h>

#define BULLET "- "
#define COMMA ", "
/* "- +1234567 more: " and a line break. */
#define MORE_BYTES 18

/* What a section may need beside its entries. */
static size_t frame_bytes(const struct section *section)
{
    if (section->total == 0)
        return 0;
    bool has_names = section->count > 0 && section->entries[section->count - 1].is_name;
    return strlen(section->heading) + 1 + MORE_BYTES + strlen(section->fetch) +
           (has_names ? strlen(BULLET) + strlen(section->names_label) + 1 : 0);
}

static size_t entry_bytes(const struct entry *entry)
{
    return entry->text.len + (entry->is_name ? strlen(COMMA) : strlen(BULLET) + 1);
}

/* Within a section nothing jumps the queue, but a short entry of a later one may still fit. */
static void fill(struct section *section, bool pinned, size_t *spent, size_t limit)
{
    for (size_t i = 0; i < section->count; i++) {
        struct entry *entry = &section->entries[i];
        if (entry->is_pinned != pinned)
            continue;
        if (*spent + entry_bytes(entry) > limit)
            return;
        entry->is_shown = true;
        *spent += entry_bytes(entry);
    }
}

static void add_section(struct buf *out, const struct section *section)
{
    size_t shown = 0, names = 0;
    buf_printf(out, "%s\n", section->heading);
    for (const struct entry *entry = section->entries; entry < section->entries + section->count;
         entry++) {
        if (!entry->is_shown)
            continue;
        shown++;
        if (!entry->is_name)
            buf_printf(out, BULLET "%.*s\n", STR_ARG(entry->text));
        else if (names++ == 0)
            buf_printf(out, BULLET "%s%.*s", section->names_label, STR_ARG(entry->text));
        else
            buf_printf(out, COMMA "%.*s", STR_ARG(entry->text));
    }
    if (names > 0)
        buf_add_char(out, '\n');
    if (shown < section->total)
        buf_printf(out, BULLET "+%zu more: %s\n", section->total - shown, section->fetch);
}

void layout_add(struct buf *out, struct section sections[], size_t count, struct room room)
{
    size_t spent = 0;
    for (size_t i = 0; i < count; i++)
        spent += frame_bytes(&sections[i]);
    for (size_t i = 0; i < count; i++)
        fill(&sections[i], true, &spent, room.cap_bytes);
    for (size_t i = 0; i < count; i++)
        fill(&sections[i], false, &spent,
             room.budget_bytes < room.cap_bytes ? room.budget_bytes : room.cap_bytes);
    for (size_t i = 0; i < count; i++) {
        if (sections[i].total > 0)
            add_section(out, &sections[i]);
    }
}
