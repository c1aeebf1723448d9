/* Tables that describe a struct's fields, so that it can be packed into the ledger and merged.
 *
 * The packed form is the fields in table order, with no names. It is a stored format: a field
 * may be added only at the end of its table, and is then empty in rows packed before. */
#ifndef TMA1_INGEST_FIELDS_H
#define TMA1_INGEST_FIELDS_H

#include "tma1/agents/records.h"

enum field_type {
    FIELD_TEXT,  /* struct str */
    FIELD_INT,   /* int64_t, empty at 0 */
    FIELD_MAYBE, /* struct maybe */
};

enum field_group {
    KEPT,     /* never merged */
    GREATEST, /* the greater value */
    /* The better source's value, else the other's. Each group is ranked on its own. */
    BY_ORIGIN,
    BY_END,
    BY_EDIT,
    OWNER, /* merged with BY_ORIGIN, but the better source's value even when it is empty */
};

struct field {
    size_t offset;
    enum field_type type;
    enum field_group group;
};

struct fields {
    const struct field *items;
    size_t count;
    size_t row_size;
};

#define FIELD(type, member, group) \
    { \
        offsetof(type, member), \
            _Generic(((type *)0)->member, struct str \
                     : FIELD_TEXT, int64_t \
                     : FIELD_INT, struct maybe \
                     : FIELD_MAYBE), \
            group \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot stand in parentheses */
#define TOKEN_FIELDS(type, tokens, group) \
    FIELD(type, tokens.input, group), FIELD(type, tokens.output, group), \
        FIELD(type, tokens.reasoning, group), FIELD(type, tokens.cache_read, group), \
        FIELD(type, tokens.cache_write, group)

#define ORIGIN_FIELDS(type, origin) \
    FIELD(type, origin.agent_source, KEPT), FIELD(type, origin.session_id, BY_ORIGIN), \
        FIELD(type, origin.agent_id, OWNER), FIELD(type, origin.cwd, BY_ORIGIN), \
        FIELD(type, origin.branch, BY_ORIGIN), FIELD(type, origin.time_ms, BY_ORIGIN), \
        FIELD(type, origin.rank, BY_ORIGIN), FIELD(type, origin.file_created_ms, BY_ORIGIN)
/* NOLINTEND(bugprone-macro-parentheses) */

#define FIELDS_OF(type, table) \
    { \
        table, COUNT_OF(table), sizeof(type) \
    }

void fields_pack(struct buf *out, const struct fields *fields, const void *row);
/* Zeroes `row` first. Its texts point into `packed`. Returns false when that is damaged. */
bool fields_unpack(struct str packed, const struct fields *fields, void *row);
/* Points the texts of `row` at copies in `arena`. */
void fields_keep(struct arena *arena, const struct fields *fields, void *row);
bool fields_equal(const struct fields *fields, const void *a, const void *b);
/* Merges one group of `other` into `row`. */
void fields_merge(const struct fields *fields, enum field_group group, void *row, const void *other,
                  bool other_is_better);

#endif
