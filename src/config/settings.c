#include "keys.h"

#include "tma1/base/text.h"

#include <string.h>

#define ERASE_KEY "__clear__"
#define QUOTED_MAX_BYTES 100
#define HINT_ENDS 4

static bool is_locked(enum setting_key index)
{
    return setting_of_variable(setting_keys[index].variable).text.len > 0;
}

static void add_rule_list(struct buf *out, const enum rule_mode modes[RULE_COUNT])
{
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        buf_printf(out, "%s%s=%s", rule > 0 ? "," : "", rule_names[rule],
                   rule_mode_names[modes[rule]]);
}

/* An empty text or a 0 keeps the value, unless the default is itself no text. */
static bool asks_for_change(enum setting_key index, struct str text)
{
    if (index == SETTING_LLM_MODEL || index == SETTING_LLM_BASE_URL)
        return true;
    return text.len > 0 && !(index == SETTING_QUERY_CONCURRENCY && str_is(text, "0"));
}

/* The value is tried out on `trial`. */
static int read_key(struct settings_change *change, enum setting_key index, struct span value,
                    struct config *trial, struct error *err)
{
    const struct key *key = &setting_keys[index];
    if (!span_given(value) || is_locked(index))
        return 0;
    bool is_text = span_type(value) == SPAN_STRING;
    struct str text = is_text ? str_trim(span_text(&change->arena, value)) : span_source(value);
    if (!asks_for_change(index, text))
        return 0;
    if (index == SETTING_LLM_API_KEY && str_is(text, ERASE_KEY))
        text = STR_EMPTY;
    if ((!is_text && !key->is_number) || !key->set(trial, text)) {
        struct str shown = key->is_private ? STR("***") : text_cut(text, QUOTED_MAX_BYTES);
        return setting_invalid((struct setting){shown, key->name, true}, key->expected, err);
    }
    change->is_given[index] = true;
    change->values[index] = arena_copy(&change->arena, text);
    return 0;
}

/* Whoever can reach the port could otherwise have the key sent to a server of their own. */
static int check_address(struct settings_change *change, const struct llm_config *now,
                         const struct llm_config *wanted, struct error *err)
{
    bool moves = change->is_given[SETTING_LLM_BASE_URL] &&
                 !str_equal(str_of(now->base_url), str_of(wanted->base_url));
    if (!moves || change->is_given[SETTING_LLM_API_KEY])
        return 0;
    if (!now->api_key) {
        change->is_given[SETTING_LLM_API_KEY] = true; /* the file may hold one that is not in use */
        return 0;
    }
    if (is_locked(SETTING_LLM_API_KEY))
        return error_set(err, "cannot change llm_base_url while TMA1_LLM_API_KEY is set: "
                              "use TMA1_LLM_BASE_URL");
    return error_set(err, "cannot send the saved key to another address: give llm_api_key again");
}

int settings_change_read(struct settings_change *change, const struct config *config,
                         struct span object, struct error *err)
{
    struct config trial = {.knowledge = config->knowledge};
    memcpy(trial.rule_modes, config->rule_modes, sizeof(trial.rule_modes));
    int rc = 0;
    for (enum setting_key index = 0; rc == 0 && index < SETTING_COUNT; index++)
        rc = read_key(change, index, span_get(object, setting_keys[index].name), &trial, err);
    if (rc == 0)
        rc = check_address(change, &config->llm, &trial.llm, err);

    /* A request names the rules and features that change, and the file has to name them all. */
    struct buf list = BUF_INIT;
    add_rule_list(&list, trial.rule_modes);
    change->values[SETTING_RULES] = arena_copy(&change->arena, buf_str(&list));
    buf_clear(&list);
    features_add_list(&list, trial.knowledge.features);
    change->values[SETTING_KNOWLEDGE] = arena_copy(&change->arena, buf_str(&list));
    buf_release(&list);
    config_release(&trial);
    return rc;
}

void settings_change_apply(const struct settings_change *change, struct config *config)
{
    for (enum setting_key index = 0; index < SETTING_COUNT; index++) {
        if (change->is_given[index])
            setting_keys[index].set(config, change->values[index]);
    }
}

void settings_change_release(struct settings_change *change)
{
    arena_release(&change->arena);
}

static void write_hint(struct writer *out, struct str key)
{
    struct buf hint = BUF_INIT;
    if (key.len > (size_t)2 * HINT_ENDS)
        buf_printf(&hint, "%.*s***%s", HINT_ENDS, key.ptr, key.ptr + key.len - HINT_ENDS);
    else if (key.len > 0)
        buf_printf(&hint, "%c***", key.ptr[0]);
    write_text(out, "llm_api_key_hint", buf_str(&hint));
    buf_release(&hint);
}

static void write_llm(struct writer *out, const struct llm_config *llm)
{
    write_bool(out, "llm_api_key_set", llm->api_key != NULL);
    write_hint(out, str_of(llm->api_key));
    write_text(out, "llm_provider", str_of(llm_providers[llm->provider].name));
    write_text(out, "llm_model", str_of(llm_model(llm)));
    write_text(out, "llm_base_url", str_of(llm->base_url));
    write_open(out, "llm_defaults", '{');
    for (enum llm_provider provider = 0; provider < LLM_PROVIDER_COUNT; provider++) {
        write_open(out, llm_providers[provider].name, '{');
        write_text(out, "model", str_of(llm_providers[provider].model));
        write_text(out, "base_url", str_of(llm_providers[provider].base_url));
        write_close(out, '}');
    }
    write_close(out, '}');
}

static void write_knowledge(struct writer *out, const struct knowledge_config *knowledge)
{
    struct buf features = BUF_INIT;
    features_add_list(&features, knowledge->features);
    write_text(out, "knowledge", buf_str(&features));
    write_int(out, "briefing_tokens", knowledge->briefing_tokens);
    write_text(out, "briefing_order", str_of(ordering_names[knowledge->ordering]));
    buf_release(&features);
}

void settings_write(struct writer *out, const struct config *config)
{
    static const char *const levels[] = {"debug", "info", "warn", "error", "off"};
    struct buf rules = BUF_INIT;
    add_rule_list(&rules, config->rule_modes);
    write_open(out, NULL, '{');
    write_llm(out, &config->llm);
    write_text(out, "log_level", str_of(levels[config->log_level]));
    write_text(out, "data_ttl", str_of(config->data_ttl));
    write_int(out, "query_concurrency", config->query_concurrency);
    write_text(out, "rules", buf_str(&rules));
    write_knowledge(out, &config->knowledge);
    write_bool(out, "injection_disabled", !config->injects);
    write_bool(out, "store_is_shared", config->greptime.url != NULL);
    write_open(out, "env_overrides", '[');
    for (enum setting_key index = 0; index < SETTING_COUNT; index++) {
        if (is_locked(index))
            write_text(out, NULL, str_of(setting_keys[index].name));
    }
    write_close(out, ']');
    write_close(out, '}');
    buf_release(&rules);
}
