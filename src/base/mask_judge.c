/* Telling, by looks alone, which names mean a secret and which values are one. */
#include "mask_scan.h"

#include "tma1/base/alloc.h"

#include <string.h>
#include <strings.h>

/* Takes `word` off the end of `*name` in any case, with the separator before it. */
static bool take_last_word(struct str *name, const char *word)
{
    size_t len = strlen(word);
    if (name->len < len || strncasecmp(name->ptr + name->len - len, word, len) != 0)
        return false;
    name->len -= len;
    if (name->len > 0 && is_one_of(name->ptr[name->len - 1], "_-."))
        name->len--;
    return true;
}

/* `endings` ends with NULL. */
static bool ends_in_any(struct str name, const char *const endings[])
{
    for (size_t i = 0; endings[i]; i++) {
        if (take_last_word(&name, endings[i]))
            return true;
    }
    return false;
}

bool name_is_shouted(struct str name)
{
    bool has_capital = false;
    for (size_t i = 0; i < name.len; i++) {
        if (is_lower(name.ptr[i]))
            return false;
        has_capital |= is_upper(name.ptr[i]);
    }
    return has_capital;
}

static enum secrecy secrecy_of_key(struct str qualifier, bool shouted)
{
    static const char *const secret[] = {
        "api",     "access",  "secret", "private", "signing",      "encryption",   "master",
        "license", "account", "auth",   "admin",   "subscription", "service_role", NULL,
    };
    static const char *const harmless[] = {
        "public",  "pub",     "publishable", "cache", "idempotency",
        "primary", "foreign", "partition",   "sort",  "session",
        "storage", "gpg",     "object",      "s3",    NULL,
    };
    if (ends_in_any(qualifier, secret))
        return SECRECY_KEY;
    return shouted && qualifier.len > 0 && !ends_in_any(qualifier, harmless) ? SECRECY_IF_RANDOM
                                                                             : SECRECY_NONE;
}

static enum secrecy secrecy_of_token(struct str qualifier, bool shouted)
{
    static const char *const secret[] = {
        "api",    "access", "secret", "private", "auth", "refresh", "bearer", "bot",
        "github", "gitlab", "gh",     "npm",     "hf",   "slack",   "vault",  NULL,
    };
    static const char *const harmless[] = {
        "page", "next",   "continuation", "pagination",  "cursor", "progress", "resume",
        "sync", "cancel", "cancellation", "idempotency", "first",  "last",     "max",
        "eos",  "bos",    "pad",          "unk",         NULL,
    };
    if (ends_in_any(qualifier, harmless))
        return SECRECY_NONE;
    return shouted || ends_in_any(qualifier, secret) ? SECRECY_KEY : SECRECY_IF_RANDOM;
}

/* Only the last word counts: `password_file` and `input_tokens` name no secret. */
enum secrecy secrecy_of_name(struct str name)
{
    static const char *const accounts[] = {
        "db",  "database", "mysql", "pg",   "postgres", "redis", "mongo", "smtp", "mail",    "ftp",
        "ssh", "admin",    "root",  "user", "proxy",    "auth",  "store", "key",  "require", NULL,
    };
    bool shouted = name_is_shouted(name);
    if (take_last_word(&name, "token"))
        return secrecy_of_token(name, shouted);
    if (take_last_word(&name, "key") || take_last_word(&name, "key_base"))
        return secrecy_of_key(name, shouted);
    if (take_last_word(&name, "key-data")) /* in a kubeconfig */
        return SECRECY_IF_RANDOM;
    if (take_last_word(&name, "password") || take_last_word(&name, "passwd"))
        return shouted ? SECRECY_PHRASE : SECRECY_PASSWORD;
    if (take_last_word(&name, "passphrase"))
        return SECRECY_PHRASE;
    if (str_is(name, "Pwd")) /* in a connection string; `pwd` and `PWD` are a directory */
        return SECRECY_PASSWORD;
    if (take_last_word(&name, "pass") || take_last_word(&name, "pwd"))
        return ends_in_any(name, accounts) ? SECRECY_PASSWORD : SECRECY_NONE;
    if (take_last_word(&name, "secret"))
        return SECRECY_KEY;
    if (take_last_word(&name, "authorization"))
        return SECRECY_AUTHORIZATION;
    if (take_last_word(&name, "cookie"))
        return SECRECY_COOKIE;
    return ends_in_any(name, (const char *const[]){"auth", "credential", "credentials", NULL})
               ? SECRECY_IF_RANDOM
               : SECRECY_NONE;
}

/* Names change between digits, capitals and small letters rarely, generated keys all the time. */
bool value_looks_random(struct str value)
{
    size_t changes = 0;
    size_t digits = 0;
    size_t letters = 0;
    for (size_t i = 1; i < value.len; i++) {
        char before = value.ptr[i - 1];
        char c = value.ptr[i];
        digits += is_digit(c);
        letters += is_lower(c) || is_upper(c);
        if (!is_alnum(before) || !is_alnum(c))
            continue;
        /* In camelCase, a capital starts a word of some length. */
        bool starts_word =
            i + 2 < value.len && is_lower(value.ptr[i + 1]) && is_lower(value.ptr[i + 2]);
        if (is_digit(before) != is_digit(c) || (is_lower(before) && is_upper(c) && !starts_word))
            changes++;
    }
    bool is_one_long_run = value.len >= 20 && digits + letters + 1 == value.len;
    if (is_one_long_run && digits >= 4 && letters >= 4)
        return true;
    return value.len >= 16 && changes >= 3 && changes * 10 >= value.len;
}

static bool is_path(struct str value)
{
    if (str_starts(value, "./") || str_starts(value, "../") || str_starts(value, "~/") ||
        str_starts(str_skip(value, 1), ":\\") || str_contains(value, "://"))
        return true;
    /* Base64 has slashes too, but none of the punctuation of file names. */
    bool has_punctuation = false;
    for (size_t i = 0; i < value.len; i++)
        has_punctuation |= is_one_of(value.ptr[i], "._-");
    if (str_starts(value, "/"))
        return has_punctuation || !value_looks_random(value);
    return str_contains(value, "/") && !value_looks_random(value) &&
           ends_in_any(value, (const char *const[]){".pem", ".key", ".json", ".txt", NULL});
}

bool value_is_variable(struct str value)
{
    if (value.len == 0)
        return true;
    if (value.ptr[0] == '$') /* but a password hash starts "$2b$" */
        return value.len == 1 || !is_digit(value.ptr[1]) || value.len < 16;
    if (value.ptr[0] == '%')
        return value.len < 4 || value.ptr[1] == '(' || str_ends(value, "%");
    return is_one_of(value.ptr[0], "{<[`") || str_starts(value, "\\$") ||
           str_contains(value, "${") || str_contains(value, "$(") || str_contains(value, "{{") ||
           str_contains(value, "#{") ||
           (name_is_shouted(value) && str_contains(value, "_") && !value_looks_random(value));
}

bool value_is_stand_in(struct str value)
{
    static const char *const words[] = {
        "string", "str",       "text",     "null",     "nil",      "none",   "true",
        "false",  "undefined", "required", "optional", "redacted", "hidden", "password",
        "pass",   "passwd",    "secret",   "token",    "api_key",  "apikey", "api-key",
        "read",   "write",     "inherit",  NULL,
    };
    return str_is_any_nocase(value, words) || value_is_variable(value) || is_path(value) ||
           str_is_nocase(str_head(value, 4), "your") || str_ends(value, "...") ||
           str_ends(value, "PrivateKey") || str_contains(value, "****");
}

/* `password2` is the other field of a form, and `Utf8String` a type. */
static bool is_named_like_code(struct str value)
{
    static const char *const endings[] = {
        "password", "secret", "token", "key", "string", "array", "bytes", "hash", NULL,
    };
    value.len -= is_digit(value.ptr[value.len - 1]);
    return ends_in_any(value, endings);
}

bool value_may_be_code(struct str value)
{
    if (value_looks_random(value))
        return false;
    bool has_digit = false;
    bool has_joint = false;
    for (size_t i = 0; i < value.len; i++) {
        if (i > 0 && is_one_of(value.ptr[i], "@#%^~"))
            return false;
        has_digit |= is_digit(value.ptr[i]);
        has_joint |= is_one_of(value.ptr[i], "._:");
    }
    return !has_digit || has_joint || !is_alnum(value.ptr[0]) || is_named_like_code(value);
}
