#include "tma1/config/llm.h"

const struct llm_defaults llm_providers[LLM_PROVIDER_COUNT] = {
    [LLM_ANTHROPIC] = {"anthropic", "claude-sonnet-4-6", "https://api.anthropic.com"},
    [LLM_OPENAI] = {"openai", "gpt-4o-mini", "https://api.openai.com/v1"},
};

const char *llm_model(const struct llm_config *llm)
{
    return llm->model ? llm->model : llm_providers[llm->provider].model;
}

const char *llm_base_url(const struct llm_config *llm)
{
    return llm->base_url ? llm->base_url : llm_providers[llm->provider].base_url;
}
