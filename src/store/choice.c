#include "choice.h"

#include "tma1/base/fs.h"
#include "tma1/base/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define CHOICE_FILE "engine.json"
#define CHOICE_MAX_BYTES 65536
#define FORMAT_VERSION 1

static void read_text(struct span root, const char *name, char *out, size_t size)
{
    struct buf text = BUF_INIT;
    span_add_text(&text, span_get(root, name), size - 1);
    str_copy(out, size, buf_str(&text));
    buf_release(&text);
}

static int parse(struct str text, struct choice *choice, struct error *err)
{
    struct span root;
    int64_t version;
    if (span_parse(text, &root, err) < 0)
        return -1;
    if (!span_int(span_get(root, "version"), &version))
        return error_set(err, "it has no version");
    if (version > FORMAT_VERSION)
        return error_set(err, "its version %" PRId64 " is newer than this tma1's %d: upgrade tma1",
                         version, FORMAT_VERSION);
    if (!engine_parse(span_raw(span_get(root, "engine")), &choice->engine))
        return error_set(err, "it names no engine");
    read_text(root, "reason", choice->reason, sizeof(choice->reason));
    read_text(root, "data_version", choice->data_version, VERSION_SIZE);
    read_text(root, "installed_tag", choice->installed_tag, VERSION_SIZE);
    read_text(root, "installed_version", choice->installed_version, VERSION_SIZE);
    return 0;
}

int choice_load(const struct config *config, struct choice *choice, struct error *err)
{
    *choice = (struct choice){ENGINE_AUTO};
    char *path = config_path(config, CHOICE_FILE);
    struct buf text = BUF_INIT;
    int rc = fs_read_file(path, CHOICE_MAX_BYTES, &text, err);
    if (rc < 0 && err->code == ENOENT)
        rc = 0;
    else if (rc == 0 && parse(buf_str(&text), choice, err) < 0)
        rc = error_wrap(err, "cannot use '%s'", path);
    buf_release(&text);
    free(path);
    return rc;
}

static void add_text(struct buf *out, const char *name, const char *text)
{
    if (!*text)
        return;
    buf_printf(out, ",\n  \"%s\": ", name);
    json_add_string(out, str_of(text));
}

int choice_save(const struct config *config, const struct choice *choice, struct error *err)
{
    struct buf text = BUF_INIT, present = BUF_INIT;
    buf_printf(&text, "{\n  \"version\": %d", FORMAT_VERSION);
    add_text(&text, "engine", engine_name(choice->engine));
    add_text(&text, "reason", choice->reason);
    add_text(&text, "data_version", choice->data_version);
    add_text(&text, "installed_tag", choice->installed_tag);
    add_text(&text, "installed_version", choice->installed_version);
    buf_add_cstr(&text, "\n}\n");

    char *path = config_path(config, CHOICE_FILE);
    fs_read_file(path, CHOICE_MAX_BYTES, &present, NULL);
    int rc = 0;
    if (!str_equal(buf_str(&text), buf_str(&present)))
        rc = fs_replace_file(path, buf_str(&text), err);
    free(path);
    buf_release(&present);
    buf_release(&text);
    return rc;
}
