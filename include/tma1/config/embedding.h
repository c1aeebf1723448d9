/* The model that turns memories and queries into vectors, if there is one. */
#ifndef TMA1_CONFIG_EMBEDDING_H
#define TMA1_CONFIG_EMBEDDING_H

#include "tma1/config/llm.h"

enum embedding_provider {
    EMBEDDING_NONE,
    EMBEDDING_OPENAI,
    EMBEDDING_OLLAMA,
    EMBEDDING_PROVIDER_COUNT,
};

extern const struct llm_defaults embedding_providers[EMBEDDING_PROVIDER_COUNT];

/* A text that is not set is NULL. */
struct embedding_config {
    enum embedding_provider provider;
    char *url; /* no final slash */
    char *model;
    char *api_key; /* printable ASCII with no space */
};

/* What is set, else the provider's default. */
const char *embedding_model(const struct embedding_config *embedding);
const char *embedding_url(const struct embedding_config *embedding);

#endif
