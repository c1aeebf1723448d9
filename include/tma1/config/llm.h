/* The model that reviews prompts when the user asks. */
#ifndef TMA1_CONFIG_LLM_H
#define TMA1_CONFIG_LLM_H

enum llm_provider {
    LLM_ANTHROPIC,
    LLM_OPENAI,
    LLM_PROVIDER_COUNT,
};

struct llm_defaults {
    const char *name;
    const char *model;
    const char *base_url;
};

extern const struct llm_defaults llm_providers[LLM_PROVIDER_COUNT];

/* A text that is not set is NULL. */
struct llm_config {
    char *api_key; /* printable ASCII with no space */
    enum llm_provider provider;
    char *model;
    char *base_url; /* no final slash */
};

/* What is set, else the provider's default. */
const char *llm_model(const struct llm_config *llm);
const char *llm_base_url(const struct llm_config *llm);

#endif
