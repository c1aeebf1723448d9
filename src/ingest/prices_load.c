/* The three layers of prices: built in, imported, and the user's own. */
#include "prices_list.h"

#include "tma1/base/embedded.h"
#include "tma1/base/fs.h"

#include <errno.h>
#include <stdlib.h>

extern const struct embedded_file price_files[];

char *prices_layer_path(const char *user_path, enum price_layer layer)
{
    if (layer == PRICES_OWN)
        return xstrdup(user_path);
    struct str path = str_of(user_path);
    struct str folder = str_head(path, path.len - path_base(path).len);
    return xasprintf("%.*s" PRICES_IMPORTED_FILE, STR_ARG(folder));
}

int price_files_read(struct price_files *files, const char *user_path, struct error *err)
{
    int rc = 0;
    for (enum price_layer layer = PRICES_IMPORTED; layer < PRICE_LAYER_COUNT; layer++) {
        char *path = prices_layer_path(user_path, layer);
        struct error cause;
        if (fs_read_file(path, PRICES_FILE_MAX, &files->texts[layer], &cause) < 0 &&
            cause.code != ENOENT)
            rc = error_set_code(err, cause.code, "%s", cause.message);
        free(path);
    }
    return rc;
}

void price_files_release(struct price_files *files)
{
    for (enum price_layer layer = 0; layer < PRICE_LAYER_COUNT; layer++)
        buf_release(&files->texts[layer]);
}

struct prices *prices_parse(const struct price_files *files, const char *user_path,
                            struct error *err)
{
    struct prices *prices = xcalloc(1, sizeof(*prices));
    for (enum price_layer layer = 0; layer < PRICE_LAYER_COUNT; layer++) {
        struct str text =
            layer == PRICES_BUILT_IN ? price_files[0].content : buf_str(&files->texts[layer]);
        if (prices_overlay(prices, text, layer, err) == 0)
            continue;
        if (user_path) {
            char *path = prices_layer_path(user_path, layer);
            error_wrap(err, "cannot use the prices in '%s'", path);
            free(path);
        }
        prices_free(prices);
        return NULL;
    }
    return prices;
}

struct prices *prices_load(const char *user_path, struct error *err)
{
    struct price_files files = {0};
    struct prices *prices = NULL;
    if (!user_path || price_files_read(&files, user_path, err) == 0)
        prices = prices_parse(&files, user_path, err);
    price_files_release(&files);
    return prices;
}

struct prices *prices_hold(struct prices *prices)
{
    atomic_fetch_add(&prices->other_holders, 1);
    return prices;
}

void prices_free(struct prices *prices)
{
    if (!prices || atomic_fetch_sub(&prices->other_holders, 1) > 0)
        return;
    map_release(&prices->models, NULL);
    map_release(&prices->vendors, free);
    arena_release(&prices->arena);
    free(prices);
}
