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
    if (index == SETTING_LLM_MODEL || index == SETTING_LLM_BASE_URL ||
        index == SETTING_EMBEDDING_MODEL || index == SETTING_EMBEDDING_URL ||
        index == SETTING_EXCLUDED_PROJECTS)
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
    if ((index == SETTING_LLM_API_KEY || index == SETTING_EMBEDDING_API_KEY) &&
        str_is(text, ERASE_KEY))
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
static int guard_key(struct settings_change *change, enum setting_key key, bool is_set,
                     enum setting_key address, struct error *err)
{
    if (change->is_given[key])
        return 0;
    if (!is_set) {
        change->is_given[key] = true; /* the file may hold one that is not in use */
        return 0;
    }
    if (is_locked(key))
        return error_set(err, "cannot change %s while %s is set: use %s",
                         setting_keys[address].name, setting_keys[key].variable,
                         setting_keys[address].variable);
    return error_set(err, "cannot send the saved key to another address: give %s again",
                     setting_keys[key].name);
}

static bool changes(const struct settings_change *change, enum setting_key index, const char *now,
                    const char *wanted)
{
    return change->is_given[index] && !str_equal(str_of(now), str_of(wanted));
}

static int check_addresses(struct settings_change *change, const struct config *now,
                           const struct config *wanted, struct error *err)
{
    if (changes(change, SETTING_LLM_BASE_URL, now->llm.base_url, wanted->llm.base_url) &&
        guard_key(change, SETTING_LLM_API_KEY, now->llm.api_key, SETTING_LLM_BASE_URL, err) < 0)
        return -1;
    if (!changes(change, SETTING_EMBEDDING_URL, now->embedding.url, wanted->embedding.url))
        return 0;
    return guard_key(change, SETTING_EMBEDDING_API_KEY, now->embedding.api_key,
                     SETTING_EMBEDDING_URL, err);
}

/* Each process that opens the docket reads these at its start. */
static int refuse_docket_keys(struct span object, struct error *err)
{
    static const char *const names[] = {"docket_path", "docket_exempt_path"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (span_given(span_get(object, names[i])))
            return error_set(
                err, "cannot change %s while tma1 runs: set it in " SETTINGS_FILE ", and restart",
                names[i]);
    }
    return 0;
}

int settings_change_read(struct settings_change *change, const struct config *config,
                         struct span object, struct error *err)
{
    struct config trial = {.knowledge = config->knowledge};
    memcpy(trial.rule_modes, config->rule_modes, sizeof(trial.rule_modes));
    int rc = refuse_docket_keys(object, err);
    for (enum setting_key index = 0; rc == 0 && index < SETTING_COUNT; index++)
        rc = read_key(change, index, span_get(object, setting_keys[index].name), &trial, err);
    if (rc == 0)
        rc = check_addresses(change, config, &trial, err);

    /* A request names the rules and features that change, and the file has to name them all. */
    struct buf list = BUF_INIT;
    add_rule_list(&list, trial.rule_modes);
    change->values[SETTING_RULES] = arena_copy(&change->arena, buf_str(&list));
    buf_clear(&list);
    features_add_list(&list, trial.knowledge.features);
    change->values[SETTING_KNOWLEDGE] = arena_take(&change->arena, &list);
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

static void write_hint(struct writer *out, const char *name, struct str key)
{
    struct buf hint = BUF_INIT;
    if (key.len > (size_t)2 * HINT_ENDS)
        buf_printf(&hint, "%.*s***%s", HINT_ENDS, key.ptr, key.ptr + key.len - HINT_ENDS);
    else if (key.len > 0)
        buf_printf(&hint, "%c***", key.ptr[0]);
    write_text(out, name, buf_str(&hint));
    buf_release(&hint);
}

static void write_defaults(struct writer *out, const char *name,
                           const struct llm_defaults providers[], size_t count)
{
    write_open(out, name, '{');
    for (size_t i = 0; i < count; i++) {
        write_open(out, providers[i].name, '{');
        write_text(out, "model", str_of(providers[i].model));
        write_text(out, "base_url", str_of(providers[i].base_url));
        write_close(out, '}');
    }
    write_close(out, '}');
}

static void write_llm(struct writer *out, const struct llm_config *llm)
{
    write_bool(out, "llm_api_key_set", llm->api_key != NULL);
    write_hint(out, "llm_api_key_hint", str_of(llm->api_key));
    write_text(out, "llm_provider", str_of(llm_providers[llm->provider].name));
    write_text(out, "llm_model", str_of(llm_model(llm)));
    write_text(out, "llm_base_url", str_of(llm->base_url));
    write_defaults(out, "llm_defaults", llm_providers, LLM_PROVIDER_COUNT);
}

static void write_embedding(struct writer *out, const struct embedding_config *embedding)
{
    write_bool(out, "embedding_api_key_set", embedding->api_key != NULL);
    write_hint(out, "embedding_api_key_hint", str_of(embedding->api_key));
    write_text(out, "embedding_provider", str_of(embedding_providers[embedding->provider].name));
    write_text(out, "embedding_url", str_of(embedding->url));
    write_text(out, "embedding_model", str_of(embedding->model));
    write_defaults(out, "embedding_defaults", embedding_providers, EMBEDDING_PROVIDER_COUNT);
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
    write_embedding(out, &config->embedding);
    write_text(out, "store_text", config->privacy.omits_text ? STR("off") : STR("on"));
    write_text(out, "excluded_projects", str_of(config->privacy.excluded));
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
