/* `tma1 prices`. It changes the files itself, so a change needs neither a daemon nor a store, and
 * then waits until the calls are priced again. */
#include "action.h"

#include "tma1/cli/command.h"

#include "prices_print.h"

#include "tma1/base/fs.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"
#include "tma1/config/config.h"
#include "tma1/http/client.h"
#include "tma1/http/form.h"
#include "tma1/reports/price_report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DOWNLOAD_TIMEOUT_MS 300000
#define DOWNLOAD_STALL_MS 30000

static const struct {
    const char *flag;
    const char *key;
} edit_flags[] = {
    {"input", "input"},
    {"output", "output"},
    {"cache-read", "cache_read"},
    {"cache-write", "cache_write"},
    {"cache-write-1h", "cache_write_1h"},
    {"fast", "fast"},
    {"ultrafast", "ultrafast"},
    {"us-only", "us_only"},
    {"web-search", "web_search"},
    {"from", "from"},
    {"timezone", "timezone"},
};

struct order {
    const struct invocation *invocation;
    const char *operand;
    char *path;
    struct arena arena;
    struct buf form;    /* for the list that follows */
    struct buf outcome; /* a line about the change; empty when there is none */
    struct price_import import;
    bool lists_nothing; /* unless JSON is asked for */
};

static int list(struct order *order, struct error *err)
{
    (void)err;
    form_add(&order->form, "search", str_of(order->operand));
    if (flag_value(order->invocation, "all"))
        form_add(&order->form, "all", STR("1"));
    return 0;
}

static int edit_own(struct order *order, bool is_setting, struct error *err)
{
    if (!order->operand)
        return error_set(err, "name the model, as in 'tma1 prices %s'",
                         is_setting ? "set MODEL --input 3 --output 15" : "unset MODEL");
    if (flag_value(order->invocation, "timezone") && !flag_value(order->invocation, "from"))
        return error_set(err, "--timezone goes with --from");
    struct writer body = {0};
    write_open(&body, NULL, '{');
    write_text(&body, "model", str_of(order->operand));
    for (size_t i = 0; i < COUNT_OF(edit_flags); i++) {
        const char *value = flag_value(order->invocation, edit_flags[i].flag);
        if (value)
            write_text(&body, edit_flags[i].key, str_of(value));
    }
    write_close(&body, '}');
    struct price_edit edit;
    struct span object = {body.text.data, body.text.len};
    int rc = price_edit_read(&edit, object, is_setting, &order->arena, err);
    buf_release(&body.text);
    if (rc < 0 || (is_setting ? prices_set : prices_unset)(order->path, &edit, err) < 0)
        return -1;
    form_add(&order->form, "model", edit.model);
    buf_add_cstr(&order->outcome, is_setting ? "The price is set" : "Your price is unset");
    return 0;
}

static int set(struct order *order, struct error *err)
{
    return edit_own(order, true, err);
}

static int unset(struct order *order, struct error *err)
{
    if (!flag_value(order->invocation, "imported"))
        return edit_own(order, false, err);
    if (order->operand || flag_value(order->invocation, "from"))
        return error_set(err, "--imported takes neither a model nor a date");
    order->lists_nothing = true;
    buf_add_cstr(&order->outcome, "The imported prices are removed");
    return prices_unimport(order->path, err);
}

static int download(const char *url, struct buf *table, struct error *err)
{
    const struct http_call call = {
        .url = url,
        .timeout_ms = DOWNLOAD_TIMEOUT_MS,
        .stall_ms = DOWNLOAD_STALL_MS,
        .use_proxy = true,
        .follow_redirects = true,
        .max_reply_bytes = LITELLM_TABLE_MAX,
    };
    int status = http_fetch(&call, table, err);
    if (status > 0 && status != 200)
        return error_set(err, "the server answered with status %d", status);
    return status < 0 ? -1 : 0;
}

/* An address without its password and query, since it is kept and shown. */
static struct str shown_address(struct arena *arena, struct str url)
{
    struct str rest, host, plain_host;
    url = str_head(url, strcspn(url.ptr, "?#"));
    str_after(url, "://", &rest);
    struct str scheme = str_head(url, url.len - rest.len);
    host = str_head(rest, strcspn(rest.ptr, "/"));
    if (str_after(host, "@", &plain_host))
        rest = str_skip(rest, host.len - plain_host.len);
    return arena_printf(arena, "%.*s%.*s", STR_ARG(scheme), STR_ARG(rest));
}

static int import(struct order *order, struct error *err)
{
    static const char *const schemes[] = {"https://", "http://", NULL};
    bool wants_download = flag_value(order->invocation, "download") != NULL;
    if (wants_download == (order->operand != NULL))
        return error_set(err, "give a file or an address, or --download for LiteLLM's own");
    const char *source = wants_download ? LITELLM_URL : order->operand;
    bool is_address = str_starts_any(str_of(source), schemes);
    struct price_import *import = &order->import;
    struct buf table = BUF_INIT;
    import->source = is_address ? shown_address(&order->arena, str_of(source)) : str_of(source);
    int rc = is_address ? download(source, &table, err)
                        : fs_read_file(source, LITELLM_TABLE_MAX, &table, err);
    import->table = buf_str(&table);
    if (rc == 0)
        rc = prices_import(order->path, import, err);
    buf_release(&table);
    if (rc < 0)
        return error_wrap(err, "cannot import '%s'", import->source.ptr);
    order->lists_nothing = true;
    buf_printf(&order->outcome, "%lld of the table's %lld entries are imported",
               (long long)import->models, (long long)import->models + import->skipped);
    return 0;
}

static const struct action {
    const char *name;
    int (*run)(struct order *order, struct error *err);
    const char *flags[COMMAND_MAX_FLAGS];
} actions[] = {
    {"list", list, {"json", "all"}},
    {"set",
     set,
     {"json", "input", "output", "cache-read", "cache-write", "cache-write-1h", "fast", "ultrafast",
      "us-only", "web-search", "from", "timezone"}},
    {"unset", unset, {"json", "from", "timezone", "imported"}},
    {"import", import, {"json", "download"}},
};

/* NULL on failure. */
static const struct action *action_of(const struct invocation *invocation, struct error *err)
{
    const char *names[COUNT_OF(actions) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        names[i] = actions[i].name;
    int place = action_find(invocation, names, err);
    if (place < 0)
        return NULL;
    const char *const *words = invocation->operands;
    if (words[0] && words[1] && words[2]) {
        command_refuse_word(invocation->command, words[2], err);
        return NULL;
    }
    const struct action *action = &actions[place];
    return action_check_flags(invocation, action->name, action->flags, err) < 0 ? NULL : action;
}

static int find_path(struct order *order, struct error *err)
{
    struct config config;
    if (config_load(&config, true, err) < 0)
        return -1;
    order->path = config_path(&config, PRICES_FILE);
    int rc = fs_make_dirs(config.data_dir, err);
    config_release(&config);
    return rc;
}

static int ask_for_list(const struct order *order, struct buf *reply, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    char *target = xasprintf("/api/prices?%s", buf_cstr(&order->form));
    int rc = remote ? remote_sync(remote, true, err) : -1;
    if (rc == 0)
        rc = remote_get(remote, target, reply, err);
    remote_close(remote);
    free(target);
    if (rc < 0 && order->outcome.len > 0)
        error_wrap(err, "the change is saved, and applies once the store can be reached");
    return rc;
}

static void describe(struct buf *out, const struct order *order, struct str reply)
{
    if (flag_value(order->invocation, "json")) {
        terminal_add_json(out, reply);
        buf_add_char(out, '\n');
        return;
    }
    struct span list;
    (void)span_parse(reply, &list, NULL);
    if (order->outcome.len > 0)
        buf_printf(out, "%s, and the calls are priced again.\n%s", order->outcome.data,
                   order->lists_nothing ? "" : "\n");
    if (!order->lists_nothing)
        prices_print(out, list, terminal_columns(STDOUT_FILENO));
}

static int run_prices(const struct invocation *invocation, struct error *err)
{
    const struct action *action = action_of(invocation, err);
    if (!action)
        return -1;
    struct order order = {invocation, invocation->operands[0] ? invocation->operands[1] : NULL};
    struct buf reply = BUF_INIT, out = BUF_INIT;
    int rc = -1;
    if (find_path(&order, err) == 0 && action->run(&order, err) == 0 &&
        ask_for_list(&order, &reply, err) == 0) {
        describe(&out, &order, buf_str(&reply));
        rc = command_print(buf_str(&out), err);
    }
    buf_release(&out);
    buf_release(&reply);
    buf_release(&order.form);
    buf_release(&order.outcome);
    arena_release(&order.arena);
    free(order.path);
    return rc;
}

const struct command prices_command = {
    .name = "prices",
    .operand = "[list [TEXT] | set MODEL | unset MODEL | import FILE|URL]",
    .operands = OPERANDS_MANY,
    .summary = "List prices and unpriced models, set your own, or import LiteLLM's",
    .details = "Prices are dollars per million tokens; 'none' removes one. 'set' changes only\n"
               "those that it is given. Every change prices the stored calls again, but for those\n"
               "whose cost the agent reported. Only 'import' with an address, or --download, uses\n"
               "the network. --download fetches\n" LITELLM_URL,
    .flags = {{"input", "USD", "prompt tokens that do not use the cache"},
              {"output", "USD", "output tokens, reasoning included"},
              {"cache-read", "USD", "tokens read from the cache"},
              {"cache-write", "USD", "tokens written to the cache"},
              {"cache-write-1h", "USD", "those written for the longer time"},
              {"fast", "FACTOR", "the multiplier for fast mode"},
              {"ultrafast", "FACTOR", "the multiplier for the ultrafast tier"},
              {"us-only", "FACTOR", "the multiplier for US-only inference"},
              {"web-search", "USD", "the price of one search"},
              {"from", "DATE", "set or unset the price from this day on, such as 2026-11-01"},
              {"timezone", "ZONE", "where that day begins (default: yours)"},
              {"all", NULL, "also list imported models that no call has used"},
              {"download", NULL, "import the table from LiteLLM's repository"},
              {"imported", NULL, "unset all imported prices"},
              {"json", NULL, "print JSON"}},
    .run = run_prices,
};
