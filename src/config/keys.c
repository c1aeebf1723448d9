#include "keys.h"

#include <stdlib.h>

#define DEFAULT_TTL "60d"
#define DEFAULT_QUERY_CONCURRENCY 4
#define BRIEFING_TOKENS_MIN 200
#define BRIEFING_TOKENS_MAX 20000
#define WORD_MAX_BYTES 4096

/* A word can stand in a header or an address as it is. An empty one sets NULL. */
static bool set_word(char **word, struct str value)
{
    if (value.len > WORD_MAX_BYTES)
        return false;
    for (size_t i = 0; i < value.len; i++) {
        if (value.ptr[i] <= ' ' || value.ptr[i] > '~')
            return false;
    }
    free(*word);
    *word = value.len > 0 ? str_dup(value) : NULL;
    return true;
}

static bool set_api_key(struct config *config, struct str value)
{
    return set_word(&config->llm.api_key, value);
}

static bool set_provider(struct config *config, struct str value)
{
    for (enum llm_provider provider = 0; provider < LLM_PROVIDER_COUNT; provider++) {
        if (str_is_nocase(value, llm_providers[provider].name)) {
            config->llm.provider = provider;
            return true;
        }
    }
    return false;
}

static bool set_model(struct config *config, struct str value)
{
    return set_word(&config->llm.model, value);
}

static bool set_address(char **address, struct str value)
{
    static const char *const schemes[] = {"http://", "https://", NULL};
    struct str url = value;
    while (str_ends(url, "/"))
        url.len--;
    bool is_plain = !str_contains(url, "@") && !str_contains(url, "?") && !str_contains(url, "#");
    if (value.len > 0 && !(str_starts_any(url, schemes) && is_plain))
        return false;
    return set_word(address, url);
}

static bool set_base_url(struct config *config, struct str value)
{
    return set_address(&config->llm.base_url, value);
}

static bool set_embedding_key(struct config *config, struct str value)
{
    return set_word(&config->embedding.api_key, value);
}

static bool set_embedding_provider(struct config *config, struct str value)
{
    for (enum embedding_provider provider = 0; provider < EMBEDDING_PROVIDER_COUNT; provider++) {
        if (str_is_nocase(value, embedding_providers[provider].name)) {
            config->embedding.provider = provider;
            return true;
        }
    }
    return false;
}

static bool set_embedding_url(struct config *config, struct str value)
{
    return set_address(&config->embedding.url, value);
}

static bool set_embedding_model(struct config *config, struct str value)
{
    return set_word(&config->embedding.model, value);
}

static bool set_log_level(struct config *config, struct str value)
{
    return log_level_parse(value, &config->log_level);
}

static bool set_ttl(struct config *config, struct str value)
{
    if (!config_parse_ttl(value, &config->data_ttl_ms))
        return false;
    free(config->data_ttl);
    config->data_ttl = str_dup(value);
    config->has_own_ttl = true;
    return true;
}

static bool set_concurrency(struct config *config, struct str value)
{
    int64_t count;
    if (!str_to_int(value, &count) || count < 1 || count > MAX_QUERY_CONCURRENCY)
        return false;
    config->query_concurrency = (int)count;
    return true;
}

static bool set_rules(struct config *config, struct str value)
{
    return rule_modes_parse(value, config->rule_modes);
}

static bool set_features(struct config *config, struct str value)
{
    return features_parse(value, config->knowledge.features);
}

static bool set_briefing_tokens(struct config *config, struct str value)
{
    int64_t tokens;
    if (!str_to_int(value, &tokens) || tokens < BRIEFING_TOKENS_MIN || tokens > BRIEFING_TOKENS_MAX)
        return false;
    config->knowledge.briefing_tokens = tokens;
    return true;
}

static bool set_ordering(struct config *config, struct str value)
{
    return ordering_parse(value, &config->knowledge.ordering);
}

static bool set_store_text(struct config *config, struct str value)
{
    return privacy_parse_store_text(value, &config->privacy);
}

static bool set_excluded(struct config *config, struct str value)
{
    return privacy_parse_excluded(value, &config->privacy);
}

const struct key setting_keys[SETTING_COUNT] = {
    [SETTING_LLM_API_KEY] = {"llm_api_key", "TMA1_LLM_API_KEY", "ASCII text with no spaces",
                             set_api_key, .is_private = true},
    [SETTING_LLM_PROVIDER] = {"llm_provider", "TMA1_LLM_PROVIDER", "anthropic or openai",
                              set_provider},
    [SETTING_LLM_MODEL] = {"llm_model", "TMA1_LLM_MODEL", "a model's id, with no spaces",
                           set_model},
    [SETTING_LLM_BASE_URL] = {"llm_base_url", "TMA1_LLM_BASE_URL",
                              "an http:// or https:// address with no login or query", set_base_url,
                              .is_private = true},
    [SETTING_LOG_LEVEL] = {"log_level", "TMA1_LOG_LEVEL", "debug, info, warn or error",
                           set_log_level},
    [SETTING_DATA_TTL] = {"data_ttl", "TMA1_DATA_TTL",
                          "a number above 0 and one of s m h d w M y, or forever", set_ttl},
    [SETTING_QUERY_CONCURRENCY] = {"query_concurrency", "TMA1_QUERY_CONCURRENCY",
                                   "a whole number from 1 to 32", set_concurrency,
                                   .is_number = true},
    [SETTING_RULES] = {"rules", "TMA1_RULES",
                       "a list such as all=notify,test_stuck=inject,context_pressure=off",
                       set_rules},
    [SETTING_KNOWLEDGE] = {"knowledge", "TMA1_KNOWLEDGE",
                           "on, off, or a list such as trials=on,gardener=off", set_features},
    [SETTING_BRIEFING_TOKENS] = {"briefing_tokens", "TMA1_BRIEFING_TOKENS",
                                 "a whole number from 200 to 20000", set_briefing_tokens,
                                 .is_number = true},
    [SETTING_BRIEFING_ORDER] = {"briefing_order", "TMA1_BRIEFING_ORDER", "auto, on or off",
                                set_ordering},
    [SETTING_EMBEDDING_API_KEY] = {"embedding_api_key", "TMA1_EMBEDDING_API_KEY",
                                   "ASCII text with no spaces", set_embedding_key,
                                   .is_private = true},
    [SETTING_EMBEDDING_PROVIDER] = {"embedding_provider", "TMA1_EMBEDDING_PROVIDER",
                                    "none, openai or ollama", set_embedding_provider},
    [SETTING_EMBEDDING_URL] = {"embedding_url", "TMA1_EMBEDDING_URL",
                               "an http:// or https:// address with no login or query",
                               set_embedding_url, .is_private = true},
    [SETTING_EMBEDDING_MODEL] = {"embedding_model", "TMA1_EMBEDDING_MODEL",
                                 "a model's id, with no spaces", set_embedding_model},
    [SETTING_STORE_TEXT] = {"store_text", STORE_TEXT_VARIABLE, "on or off", set_store_text,
                            .has_no_fallback = true},
    [SETTING_EXCLUDED_PROJECTS] =
        {"excluded_projects", EXCLUDED_VARIABLE,
         "folders that start with / or ~/, joined by ':', with no * or ..", set_excluded,
         .has_no_fallback = true},
};

/* At the start a number that is out of range is brought into it. */
static void settle_concurrency(struct config *config, struct setting setting)
{
    int64_t count;
    if (!str_to_int(setting.text, &count))
        setting_warn(setting, "a whole number");
    else if (count > MAX_QUERY_CONCURRENCY)
        config->query_concurrency = MAX_QUERY_CONCURRENCY;
}

int keys_load(struct config *config, struct settings *settings, struct error *err)
{
    config->log_level = LOG_LEVEL_INFO;
    config->query_concurrency = DEFAULT_QUERY_CONCURRENCY;
    set_ttl(config, STR(DEFAULT_TTL));
    config->has_own_ttl = false;
    config->knowledge = knowledge_config_default();

    for (enum setting_key index = 0; index < SETTING_COUNT; index++) {
        const struct key *key = &setting_keys[index];
        struct setting setting = settings_get(settings, key->variable, key->name);
        if (setting.text.len == 0 || key->set(config, setting.text))
            continue;
        if (key->is_private)
            setting.text = STR("***");
        if (key->has_no_fallback)
            return error_set(err, "invalid %s '%.*s': expected %s", setting.name,
                             STR_ARG(setting.text), key->expected);
        if (index == SETTING_QUERY_CONCURRENCY)
            settle_concurrency(config, setting);
        else if (setting_invalid(setting, key->expected, err) < 0)
            return -1;
        /* The default address is not where the user meant the key and the prompts to go. */
        if (index == SETTING_LLM_PROVIDER || index == SETTING_LLM_BASE_URL)
            set_api_key(config, STR_EMPTY);
        if (index == SETTING_EMBEDDING_URL) {
            set_embedding_key(config, STR_EMPTY);
            config->embedding.provider = EMBEDDING_NONE;
        }
    }
    return 0;
}
