/* Finds a session, message or part, and what it belongs to, in the database or among the files. */
#include "opencode.h"

#include "tma1/base/fs.h"

#include <string.h>

static struct opencode_reader reader_at(const struct transcript *file, const struct feed_row *at,
                                        struct records *out)
{
    struct str id = row_name(at->group, "key", ID_MAX, out);
    struct row_cursor *row = feed_find(at, "sources/opencode#session", id);
    struct opencode_session session = {
        .id = id,
        .root_id = id,
        .directory = row_name(row, "directory", PATH_MAX_BYTES, out),
        .title = records_copy(out, row_bytes(row, "title"), NAME_MAX_BYTES),
        .version = row_name(row, "version", NAME_MAX_BYTES, out),
        .created_ms = row_int(row, "time_created"),
    };
    for (int depth = 0; depth < OPENCODE_DEPTH_MAX && row_bytes(row, "parent_id").len; depth++) {
        session.root_id = row_name(row, "parent_id", ID_MAX, out);
        row = feed_find(at, "sources/opencode#session", session.root_id);
    }
    return (struct opencode_reader){file, out, session, at->database};
}

bool opencode_is_own_message(const struct opencode_reader *reader, struct str id)
{
    return reader->database &&
           row_next(DATABASE_QUERY(reader->database, "sources/opencode#stepless", id));
}

static void read_session_row(struct transcript *file, const struct feed_row *at,
                             struct records *out)
{
    const struct opencode_reader reader = reader_at(file, at, out);
    opencode_read_session(&reader);
}

static void read_message_row(struct transcript *file, const struct feed_row *at,
                             struct records *out)
{
    const struct opencode_reader reader = reader_at(file, at, out);
    struct str id = row_name(at->row, "key", ID_MAX, out);
    opencode_read_message(&reader, id,
                          row_json(feed_find(at, "sources/opencode#message", id), "data"));
}

static void read_part_row(struct transcript *file, const struct feed_row *at, struct records *out)
{
    const struct opencode_reader reader = reader_at(file, at, out);
    struct str id = row_name(at->row, "key", ID_MAX, out);
    struct row_cursor *part = feed_find(at, "sources/opencode#part", id);
    struct row_cursor *message =
        feed_find(at, "sources/opencode#message", row_bytes(part, "message_id"));
    opencode_read_part(&reader, id, row_json(part, "data"), row_json(message, "data"));
}

const struct feed opencode_feeds[] = {
    {"sources/opencode#sessions", NULL, read_session_row, .is_extra = true},
    {"sources/opencode#sessions_by_messages", "sources/opencode#messages", read_message_row},
    {"sources/opencode#sessions_by_parts", "sources/opencode#parts", read_part_row, .is_text = true,
     .is_extra = true},
    {0},
};

/* storage/<kind>/<folder>/<id>.json; absent when there is none. */
static struct span stored(const struct opencode_reader *reader, const char *kind, struct str folder,
                          struct str id)
{
    struct span json = {0};
    if (str_contains(folder, "/") || str_contains(id, "/"))
        return json;
    struct str relative = arena_printf(&reader->out->arena, "../../%s/%.*s/%.*s.json", kind,
                                       STR_ARG(folder), STR_ARG(id));
    (void)span_parse(read_beside(reader->file, relative.ptr, reader->out), &json, NULL);
    return json;
}

static void find_session(struct opencode_reader *reader, struct str id)
{
    struct records *out = reader->out;
    struct span json = stored(reader, "session", STR("*"), id);
    reader->session = (struct opencode_session){
        .id = id,
        .root_id = id,
        .directory = records_name(out, span_get(json, "directory"), PATH_MAX_BYTES),
        .title = records_text(out, span_get(json, "title"), NAME_MAX_BYTES),
        .version = records_name(out, span_get(json, "version"), NAME_MAX_BYTES),
        .created_ms = span_int_or(span_get(span_get(json, "time"), "created"), 0),
    };
    for (int depth = 0; depth < OPENCODE_DEPTH_MAX; depth++) {
        struct str parent_id = records_name(out, span_get(json, "parentID"), ID_MAX);
        if (parent_id.len == 0)
            break;
        reader->session.root_id = parent_id;
        json = stored(reader, "session", STR("*"), parent_id);
    }
}

int opencode_read_document(struct transcript *file, struct str content, struct records *out,
                           struct error *err)
{
    struct str folder = path_base(path_parent(file->path));
    struct str kind = path_base(path_parent(path_parent(file->path)));
    struct str id = path_base(file->path);
    id.len -= strlen(".json");
    if (str_is(kind, "part") && file->numbers_only)
        return 0;
    struct span json;
    if (span_parse(content, &json, err) < 0)
        return -1;
    struct opencode_reader reader = {file, out};
    if (str_is(kind, "session")) {
        find_session(&reader, id);
        opencode_read_session(&reader);
    } else if (str_is(kind, "message")) {
        find_session(&reader, folder);
        opencode_read_message(&reader, id, json);
    } else if (str_is(kind, "part")) {
        find_session(&reader, records_name(out, span_get(json, "sessionID"), ID_MAX));
        opencode_read_part(&reader, id, json,
                           stored(&reader, "message", reader.session.id, folder));
    }
    return 0;
}
