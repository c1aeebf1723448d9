/* One pass looks for words that announce a secret: a provider's prefix, the last word of a name,
 * "://". The rule of that word then examines a bounded stretch of what follows.
 *
 * JSON needs no parsing. None of the words can occur outside a string, and a rule overwrites
 * whole escapes or none and never a quote that ends a string. */
#include "mask_scan.h"

#include "tma1/base/alloc.h"
#include "tma1/base/finder.h"

#include <pthread.h>
#include <string.h>

#define WORD "_-"
#define DISTINCT_PREFIX_LEN 7
#define PASSES_MAX 8

static const struct token_kind {
    const char *prefix;
    const char *others; /* what may follow it, besides letters and digits */
    size_t min_len;     /* of what follows it */
    bool is_exact;      /* exactly that many, and no small letters */
} token_kinds[] = {
    {"sk-ant-", WORD, 20},  /* Anthropic */
    {"sk-proj-", WORD, 20}, /* OpenAI */
    {"sk-svcacct-", WORD, 20},
    {"sk-admin-", WORD, 20},
    {"sk-or-", WORD, 20}, /* OpenRouter */
    {"sk-", WORD, 20},    /* OpenAI and many compatible services */
    {"gsk_", "", 40},     /* Groq */
    {"xai-", "", 40},
    {"pplx-", "", 40},    /* Perplexity */
    {"r8_", "", 30},      /* Replicate */
    {"hf_", "", 30},      /* Hugging Face */
    {"nvapi-", WORD, 40}, /* NVIDIA */
    {"lsv2_", "_", 30},   /* LangSmith */
    {"ghp_", "", 20},     /* GitHub */
    {"gho_", "", 20},
    {"ghu_", "", 20},
    {"ghs_", "", 20},
    {"ghr_", "", 20},
    {"github_pat_", "_", 20},
    {"glpat-", WORD ".", 20}, /* GitLab */
    {"glrt-", WORD ".", 20},
    {"gldt-", WORD, 20},
    {"glptt-", WORD, 20},
    {"AKIA", "", 16, true}, /* AWS */
    {"ASIA", "", 16, true},
    {"ABSK", "+/=", 100},
    {"AIza", WORD, 30}, /* Google */
    {"ya29.", WORD ".", 20},
    {"GOCSPX-", WORD, 20},
    {"xoxb-", "-", 20}, /* Slack */
    {"xoxp-", "-", 20},
    {"xoxa-", "-", 20},
    {"xoxc-", "-", 20},
    {"xoxe-", "-", 20},
    {"xoxr-", "-", 20},
    {"xoxs-", "-", 20},
    {"xapp-", "-", 20},
    {"hooks.slack.com/services/", "/", 20},
    {"discord.com/api/webhooks/", WORD "/", 40},
    {"sk_live_", "", 16}, /* Stripe */
    {"sk_test_", "", 16},
    {"rk_live_", "", 16},
    {"rk_test_", "", 16},
    {"whsec_", "+/=", 24},
    {"npm_", "", 30},
    {"pypi-", WORD, 50},
    {"rubygems_", "", 40},
    {"dckr_pat_", WORD, 20}, /* Docker Hub */
    {"dop_v1_", "", 40},     /* DigitalOcean */
    {"hvs.", WORD, 24},      /* Vault */
    {"SG.", WORD ".", 60},   /* SendGrid */
    {"shpat_", "", 32},      /* Shopify */
    {"sbp_", "", 40},        /* Supabase */
    {"sb_secret_", WORD, 20},
    {"lin_api_", "", 32},     /* Linear */
    {"ntn_", "", 40},         /* Notion */
    {"glsa_", "_", 32},       /* Grafana */
    {"sntrys_", "+/=_", 40},  /* Sentry */
    {"ATATT", WORD "=", 100}, /* Atlassian */
    {"tskey-", "-", 24},      /* Tailscale */
    {"AGE-SECRET-KEY-", "", 50},
};

static size_t mask_web_token(struct scan *scan, size_t start, size_t end);

static const struct rule {
    const char *word;
    size_t (*apply)(struct scan *scan, size_t start, size_t end);
} rules[] = {
    {"password", mask_after_name},
    {"passwd", mask_after_name},
    {"passphrase", mask_after_name},
    {"pass", mask_after_name},
    {"pwd", mask_after_name},
    {"secret", mask_after_name},
    {"token", mask_after_name},
    {"key", mask_after_name},
    {"key_base", mask_after_name},
    {"key-data", mask_after_name},
    {"credential", mask_after_name},
    {"credentials", mask_after_name},
    {"auth", mask_after_name},
    {"authorization", mask_after_name},
    {"cookie", mask_after_name},
    {"bearer ", mask_after_bearer},
    {"identified by ", mask_after_sql_phrase},
    {"sig=", mask_after_signature},
    {"signature=", mask_after_signature},
    {"://", mask_after_scheme},
    {":\\/\\/", mask_after_scheme},
    {" -u ", mask_after_user_flag},
    {" --user ", mask_after_user_flag},
    {"-----BEGIN ", mask_private_key},
    {"eyJ", mask_web_token},
};

/* The prefixes, then the words of the rules. */
static struct finder words;
static pthread_once_t words_once = PTHREAD_ONCE_INIT;

static void add_words(void)
{
    for (size_t i = 0; i < COUNT_OF(token_kinds); i++)
        finder_add(&words, token_kinds[i].prefix);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        finder_add(&words, rules[i].word);
}

size_t scan_run(const struct scan *scan, size_t at, const char *others, size_t max_len)
{
    size_t end = at;
    while (end - at < max_len &&
           (is_alnum(scan_byte(scan, end)) || is_one_of(scan_byte(scan, end), others)))
        end++;
    return end;
}

size_t scan_hide(struct scan *scan, size_t start, size_t end)
{
    for (size_t at = start; at < end; at++) {
        scan->changed |= scan->text[at] != '*';
        scan->text[at] = '*';
    }
    return end;
}

/* True after \n, \u0020, %20 or a colour code: they end in a letter or digit, but part words. */
static bool follows_escape(const struct scan *scan, size_t at)
{
    if (scan_byte(scan, at - 2) == '\\' ||
        (scan_byte(scan, at - 3) == '%' && is_digit(scan_byte(scan, at - 2))) ||
        (at >= 6 && str_starts(scan_slice(scan, at - 6, at), "\\u0")))
        return true;
    size_t before = at - 2;
    while (at - before < 16 && is_one_of(scan_byte(scan, before), "0123456789;"))
        before--;
    return scan_byte(scan, at - 1) == 'm' && scan_byte(scan, before) == '[';
}

static bool follows_word(const struct scan *scan, size_t at)
{
    return is_alnum(scan_byte(scan, at - 1)) && !follows_escape(scan, at);
}

/* A prefix turns up by chance inside words ("task-"), and a short one also between the dashes of
 * a name or of encoded data. */
static bool starts_token(const struct scan *scan, size_t at, size_t prefix_len)
{
    bool is_joined = is_one_of(scan_byte(scan, at - 1), "_-") && follows_word(scan, at - 1);
    return !follows_word(scan, at) && (!is_joined || prefix_len >= DISTINCT_PREFIX_LEN);
}

/* False for words joined by dashes, as in "sk-learn-compatible-estimator". */
static bool has_generated_part(struct str body)
{
    size_t part_start = 0;
    for (size_t i = 0; i <= body.len; i++) {
        if (i < body.len && is_alnum(body.ptr[i]))
            continue;
        if (i - part_start >= 16)
            return true;
        part_start = i + 1;
    }
    return value_looks_random(body);
}

static bool fits_kind(const struct token_kind *kind, struct str body)
{
    if (kind->is_exact)
        return body.len == kind->min_len && name_is_shouted(body);
    return body.len >= kind->min_len &&
           (strlen(kind->prefix) >= DISTINCT_PREFIX_LEN || has_generated_part(body));
}

static size_t mask_token(struct scan *scan, const struct token_kind *kind, size_t start)
{
    size_t prefix_len = strlen(kind->prefix);
    size_t body = start + prefix_len;
    if (memcmp(scan->text + start, kind->prefix, prefix_len) != 0 ||
        !starts_token(scan, start, prefix_len))
        return start;
    struct str sample = scan_slice(scan, body, scan_run(scan, body, kind->others, MASK_SAMPLE));
    if (!fits_kind(kind, sample))
        return start;
    size_t end = scan_run(scan, body, kind->others, SIZE_MAX);
    return scan_hide(scan, body, scan->text[end - 1] == '.' ? end - 1 : end);
}

static size_t mask_web_token(struct scan *scan, size_t start, size_t end)
{
    if (memcmp(scan->text + start, "eyJ", 3) != 0 || !starts_token(scan, start, 3))
        return end;
    size_t dot = scan_run(scan, end, WORD, MASK_LOOKAHEAD - 16);
    if (dot - end < 12 || scan_byte(scan, dot) != '.' ||
        scan_run(scan, dot + 1, WORD ".", 12) - dot <= 12)
        return end;
    size_t token_end = scan_run(scan, dot, WORD ".", SIZE_MAX);
    return scan_hide(scan, end, scan->text[token_end - 1] == '.' ? token_end - 1 : token_end);
}

size_t mask_known_token(struct scan *scan, size_t at)
{
    struct finder_match match;
    struct str head = str_head(scan_from(scan, at), 32);
    if (!finder_find(&words, head, 0, &match) || match.at > 0)
        return at;
    if (match.index < COUNT_OF(token_kinds))
        return mask_token(scan, &token_kinds[match.index], at);
    if (rules[match.index - COUNT_OF(token_kinds)].apply != mask_web_token)
        return at;
    size_t end = mask_web_token(scan, at, at + match.len);
    return end > at + match.len ? end : at;
}

static bool mask_pass(struct scan *scan)
{
    scan->changed = false;
    struct finder_match match;
    size_t at = 0;
    while (finder_find(&words, (struct str){scan->text, scan->len}, at, &match)) {
        if (match.index >= COUNT_OF(token_kinds)) {
            const struct rule *rule = &rules[match.index - COUNT_OF(token_kinds)];
            at = rule->apply(scan, match.at, match.at + match.len);
        } else {
            size_t end = mask_token(scan, &token_kinds[match.index], match.at);
            at = end > match.at ? end : match.at + 1;
        }
    }
    return scan->changed;
}

/* Stars can complete the shape of a secret that begins before them, hence a second look. */
static bool mask_all(struct scan *scan)
{
    int passes = 0;
    while (passes < PASSES_MAX && mask_pass(scan))
        passes++;
    return passes > 0;
}

static struct scan scan_of(char *text, size_t len, bool is_json)
{
    (void)pthread_once(&words_once, add_words);
    return (struct scan){.text = text, .len = len, .is_json = is_json};
}

bool mask_text(char *text, size_t len)
{
    struct scan scan = scan_of(text, len, false);
    return mask_all(&scan);
}

bool mask_json(char *json, size_t len)
{
    struct scan scan = scan_of(json, len, true);
    return mask_all(&scan);
}

bool mask_named_value(struct str name, char *value, size_t len)
{
    struct scan scan = scan_of(value, len, false);
    enum secrecy secrecy = secrecy_of_name(name);
    if (secrecy != SECRECY_NONE && len > 0)
        mask_literal(&scan, secrecy, 0, len);
    bool changed = scan.changed;
    return mask_all(&scan) || changed;
}
