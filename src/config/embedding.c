#include "tma1/config/embedding.h"

const struct llm_defaults embedding_providers[EMBEDDING_PROVIDER_COUNT] = {
    [EMBEDDING_NONE] = {"none", "", ""},
    [EMBEDDING_OPENAI] = {"openai", "text-embedding-3-small", "https://api.openai.com/v1"},
    [EMBEDDING_OLLAMA] = {"ollama", "nomic-embed-text", "http://127.0.0.1:11434"},
};

const char *embedding_model(const struct embedding_config *embedding)
{
    return embedding->model ? embedding->model : embedding_providers[embedding->provider].model;
}

const char *embedding_url(const struct embedding_config *embedding)
{
    return embedding->url ? embedding->url : embedding_providers[embedding->provider].base_url;
}
