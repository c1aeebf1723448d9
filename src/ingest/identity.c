#include "identity.h"

#include "tma1/base/fs.h"
#include "tma1/base/json.h"
#include "tma1/base/log.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#define IDENTITY_FILE "identity.json"
#define FORMAT_VERSION 1
#define FILE_MAX_BYTES 4096

static const char *const names[] = {"host", "user"};

static void take_from_system(struct ledger *ledger)
{
    char host[256] = "";
    (void)gethostname(host, sizeof(host) - 1);
    char scratch[4096];
    struct passwd entry, *found = NULL;
    (void)getpwuid_r(getuid(), &entry, scratch, sizeof(scratch), &found);
    ledger_set(ledger, "host", TEXT_ARG(str_of(host)));
    ledger_set(ledger, "user", TEXT_ARG(str_of(found ? found->pw_name : getenv("USER"))));
}

static void take_from_copy(struct ledger *ledger, struct str copy)
{
    struct span root;
    if (span_parse(copy, &root, NULL) < 0)
        return;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct buf value = BUF_INIT;
        span_add_text(&value, span_get(root, names[i]), FILE_MAX_BYTES);
        if (value.len > 0)
            ledger_set(ledger, names[i], TEXT_ARG(buf_str(&value)));
        buf_release(&value);
    }
}

static void write_copy(struct ledger *ledger, const char *path, struct str old_copy)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_int(&out, "version", FORMAT_VERSION);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *value = ledger_get_text(ledger, names[i]);
        write_text(&out, names[i], str_of(value));
        free(value);
    }
    write_close(&out, '}');
    struct error err;
    if (!ledger->db.failed && !str_equal(buf_str(&out.text), old_copy) &&
        fs_replace_file(path, buf_str(&out.text), &err) < 0)
        log_warn("the host's name is not saved", LOG_TEXT("error", err.message));
    buf_release(&out.text);
}

void identity_settle(struct ledger *ledger, const struct config *config)
{
    char *path = config_path(config, IDENTITY_FILE);
    struct buf copy = BUF_INIT;
    (void)fs_read_file(path, FILE_MAX_BYTES, &copy, NULL);
    char *host = ledger_get_text(ledger, "host");
    char *user = ledger_get_text(ledger, "user");
    if (host[0] == '\0' || user[0] == '\0') {
        if (host[0] == '\0' && user[0] == '\0')
            take_from_system(ledger);
        take_from_copy(ledger, buf_str(&copy));
    }
    write_copy(ledger, path, buf_str(&copy));
    free(user);
    free(host);
    buf_release(&copy);
    free(path);
}

void identity_adopt(struct ledger *ledger, const struct config *config, struct str host,
                    struct str user)
{
    char *path = config_path(config, IDENTITY_FILE);
    char *own_host = ledger_get_text(ledger, "host");
    if (own_host[0] == '\0' && access(path, F_OK) < 0) {
        ledger_set(ledger, "host", TEXT_ARG(host));
        ledger_set(ledger, "user", TEXT_ARG(user));
    }
    identity_settle(ledger, config);
    free(own_host);
    free(path);
}
