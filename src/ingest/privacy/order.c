#include "order.h"

#include "tma1/base/fs.h"
#include "tma1/base/log.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ORDER_FOLDER "forgetting"
#define ORDER_SUFFIX ".json"
#define ORDER_VERSION 1
#define ORDER_MAX_BYTES ((size_t)1024 * 1024 * 1024)

void forget_order_release(struct forget_order *order)
{
    buf_release(&order->sessions);
    buf_release(&order->folders);
    buf_release(&order->statements);
    buf_release(&order->listing.text);
}

static char *path_of(const struct forget_order *order, const char *data_dir)
{
    return xasprintf("%s/" ORDER_FOLDER "/%s" ORDER_SUFFIX, data_dir, order->id);
}

static void write_list(struct writer *out, const char *name, const struct buf *list)
{
    write_open(out, name, '[');
    struct str item;
    for (struct str rest = buf_str(list); str_split(&rest, '\0', &item);)
        write_text(out, NULL, item);
    write_close(out, ']');
}

static void read_list(struct buf *list, struct span array)
{
    struct span item;
    for (struct span_cursor at = span_elements(array); span_next_element(&at, &item);) {
        span_add_text(list, item, SIZE_MAX);
        buf_add_char(list, '\0');
    }
}

int forget_order_save(const struct forget_order *order, const char *data_dir, struct error *err)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_int(&out, "version", ORDER_VERSION);
    write_int(&out, "time_ms", order->time_ms);
    write_list(&out, "sessions", &order->sessions);
    write_list(&out, "folders", &order->folders);
    write_list(&out, "statements", &order->statements);
    write_close(&out, '}');
    char *folder = xasprintf("%s/" ORDER_FOLDER, data_dir);
    char *path = path_of(order, data_dir);
    int rc = fs_make_dirs(folder, err) < 0 ? -1 : fs_replace_file(path, buf_str(&out.text), err);
    free(path);
    free(folder);
    buf_release(&out.text);
    return rc;
}

void forget_order_delete(const struct forget_order *order, const char *data_dir)
{
    char *path = path_of(order, data_dir);
    (void)unlink(path);
    free(path);
}

static int load(struct forget_order *order, const char *data_dir, struct error *err)
{
    char *path = path_of(order, data_dir);
    struct buf text = BUF_INIT;
    struct span json = {0};
    int rc = fs_read_file(path, ORDER_MAX_BYTES, &text, err);
    if (rc == 0 && (span_parse(buf_str(&text), &json, err) < 0 ||
                    span_int_or(span_get(json, "version"), 0) != ORDER_VERSION))
        rc = error_set(err, "'%s' is damaged, or from a newer tma1", path);
    if (rc == 0) {
        order->time_ms = span_int_or(span_get(json, "time_ms"), 0);
        read_list(&order->sessions, span_get(json, "sessions"));
        read_list(&order->folders, span_get(json, "folders"));
        read_list(&order->statements, span_get(json, "statements"));
    }
    buf_release(&text);
    free(path);
    return rc;
}

void forget_orders_load(const char *data_dir, void (*take)(struct forget_order *order, void *arg),
                        void *arg)
{
    char *path = xasprintf("%s/" ORDER_FOLDER, data_dir);
    DIR *folder = opendir(path);
    free(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct str name = str_of(entry->d_name);
        struct forget_order order = {0};
        struct error err;
        if (!str_ends(name, ORDER_SUFFIX) ||
            !str_copy(order.id, sizeof(order.id), str_head(name, name.len - strlen(ORDER_SUFFIX))))
            continue;
        if (load(&order, data_dir, &err) == 0)
            take(&order, arg);
        else
            log_error("cannot finish forgetting", LOG_TEXT("error", err.message));
    }
    closedir(folder);
}
