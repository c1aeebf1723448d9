/* One model's entry in a price file. */
#include "prices_file.h"

#include <math.h>
#include <string.h>

#define PRICE_MAX 1000000.0
#define THRESHOLD_MAX 1e15

#define BUCKET_KEYS \
    "input, output, cache_read, cache_write (or cache_write_5m), cache_write_1h (or " \
    "cache_write_12h)"

static const struct {
    const char *key;
    enum price_bucket bucket;
} bucket_keys[] = {
    {"input", PRICE_INPUT},
    {"output", PRICE_OUTPUT},
    {"cache_read", PRICE_CACHE_READ},
    {"cache_write", PRICE_CACHE_WRITE},
    {"cache_write_5m", PRICE_CACHE_WRITE},
    {"cache_write_1h", PRICE_CACHE_WRITE_LONG},
    {"cache_write_12h", PRICE_CACHE_WRITE_LONG},
};

static const char *const multiplier_keys[PRICE_MULTIPLIER_COUNT] = {
    [PRICE_FAST] = "fast",
    [PRICE_ULTRAFAST] = "ultrafast",
    [PRICE_US_ONLY] = "us_only",
};

static void unlist(int64_t numbers[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = PRICE_UNLISTED;
}

void model_price_init(struct model_price *model)
{
    *model = (struct model_price){
        .long_context_above = PRICE_UNLISTED,
        .web_search = PRICE_UNLISTED,
    };
    unlist(model->base, PRICE_BUCKET_COUNT);
    unlist(model->long_context, PRICE_BUCKET_COUNT);
    unlist(model->multipliers, PRICE_MULTIPLIER_COUNT);
}

int price_read(int64_t *millionths, const char *key, const json_t *value, struct error *err)
{
    if (json_is_null(value)) {
        *millionths = PRICE_UNLISTED;
        return 0;
    }
    double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number > PRICE_MAX)
        return error_set(err, "'%s' must be a number from 0 to %.0f", key, PRICE_MAX);
    *millionths = llround(number * PRICE_SCALE);
    if (*millionths == 0 && number > 0)
        return error_set(err, "'%s' is below 0.000001; prices are per million tokens", key);
    return 0;
}

static bool is_bucket_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(bucket_keys); i++) {
        if (strcmp(key, bucket_keys[i].key) == 0)
            return true;
    }
    return false;
}

static int read_tier(int64_t tier[], const json_t *entry, struct error *err)
{
    const char *given[PRICE_BUCKET_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(bucket_keys); i++) {
        const char *key = bucket_keys[i].key;
        enum price_bucket bucket = bucket_keys[i].bucket;
        const json_t *value = json_object_get(entry, key);
        if (!value)
            continue;
        if (given[bucket])
            return error_set(err, "'%s' and '%s' name the same price", given[bucket], key);
        given[bucket] = key;
        if (price_read(&tier[bucket], key, value, err) < 0)
            return -1;
    }
    return 0;
}

static int check_tier(const int64_t tier[], struct error *err)
{
    if (tier[PRICE_INPUT] == PRICE_UNLISTED)
        return error_set(err, "'input' is missing");
    if (tier[PRICE_OUTPUT] == PRICE_UNLISTED)
        return error_set(err, "'output' is missing");
    return 0;
}

static int read_threshold(int64_t *tokens, const json_t *value, struct error *err)
{
    double number = json_number_value(value);
    if (number < 1 || number > THRESHOLD_MAX || number != floor(number))
        return error_set(err, "'above' must be a whole number of tokens, 1 or more");
    *tokens = (int64_t)number;
    return 0;
}

static int read_long_context(struct model_price *model, json_t *entry, struct error *err)
{
    if (json_is_null(entry)) {
        model->long_context_above = PRICE_UNLISTED;
        unlist(model->long_context, PRICE_BUCKET_COUNT);
        return 0;
    }
    if (!json_is_object(entry))
        return error_set(err, "expected an object of prices, or null");
    const char *key;
    json_t *value;
    json_object_foreach(entry, key, value)
    {
        if (strcmp(key, "above") == 0) {
            if (read_threshold(&model->long_context_above, value, err) < 0)
                return -1;
        } else if (!is_bucket_key(key)) {
            return error_set(err, "unknown key '%.100s'; the keys are above, " BUCKET_KEYS, key);
        }
    }
    if (model->long_context_above == PRICE_UNLISTED)
        return error_set(err, "'above' is missing");
    if (read_tier(model->long_context, entry, err) < 0)
        return -1;
    return check_tier(model->long_context, err);
}

static int read_other_key(struct model_price *model, const char *key, json_t *value,
                          struct error *err)
{
    if (strcmp(key, "long_context") == 0)
        return read_long_context(model, value, err) < 0 ? error_wrap(err, "'%s'", key) : 0;
    if (strcmp(key, "web_search") == 0)
        return price_read(&model->web_search, key, value, err);
    for (size_t i = 0; i < PRICE_MULTIPLIER_COUNT; i++) {
        if (strcmp(key, multiplier_keys[i]) == 0)
            return price_read(&model->multipliers[i], key, value, err);
    }
    return error_set(err,
                     "unknown key '%.100s'; the keys are " BUCKET_KEYS
                     ", long_context, fast, ultrafast, us_only, web_search",
                     key);
}

int model_price_read(struct model_price *model, json_t *entry, const char *other_key,
                     struct error *err)
{
    const char *key;
    json_t *value;
    json_object_foreach(entry, key, value)
    {
        if (!is_bucket_key(key) && strcmp(key, other_key) != 0 &&
            read_other_key(model, key, value, err) < 0)
            return -1;
    }
    if (read_tier(model->base, entry, err) < 0)
        return -1;
    return check_tier(model->base, err);
}

static void write_price(struct writer *out, const char *key, int64_t millionths)
{
    if (millionths != PRICE_UNLISTED)
        write_real(out, key, (double)millionths / PRICE_SCALE);
}

/* Each price goes under the first of its keys. */
static void write_tier(struct writer *out, const int64_t tier[])
{
    for (size_t i = 0; i < COUNT_OF(bucket_keys); i++) {
        if (i == 0 || bucket_keys[i].bucket != bucket_keys[i - 1].bucket)
            write_price(out, bucket_keys[i].key, tier[bucket_keys[i].bucket]);
    }
}

void model_price_write(struct writer *out, const struct model_price *model)
{
    write_tier(out, model->base);
    if (model->long_context_above != PRICE_UNLISTED) {
        write_open(out, "long_context", '{');
        write_int(out, "above", model->long_context_above);
        write_tier(out, model->long_context);
        write_close(out, '}');
    }
    for (size_t i = 0; i < PRICE_MULTIPLIER_COUNT; i++)
        write_price(out, multiplier_keys[i], model->multipliers[i]);
    write_price(out, "web_search", web_search_price(model));
}

const char *price_key_twin(const char *key)
{
    for (size_t i = 1; i < COUNT_OF(bucket_keys); i++) {
        if (bucket_keys[i].bucket != bucket_keys[i - 1].bucket)
            continue;
        if (strcmp(key, bucket_keys[i].key) == 0)
            return bucket_keys[i - 1].key;
        if (strcmp(key, bucket_keys[i - 1].key) == 0)
            return bucket_keys[i].key;
    }
    return NULL;
}
