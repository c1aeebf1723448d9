/* The names that GreptimeDB gives to metric tables and labels, after Prometheus's conventions. */
#include "request.h"

#include <stdlib.h>

struct word {
    const char *symbol;
    const char *name;
};

static const struct word units[] = {
    {"d", "days"},          {"h", "hours"},
    {"min", "minutes"},     {"s", "seconds"},
    {"ms", "milliseconds"}, {"us", "microseconds"},
    {"ns", "nanoseconds"},  {"By", "bytes"},
    {"KiBy", "kibibytes"},  {"MiBy", "mebibytes"},
    {"GiBy", "gibibytes"},  {"TiBy", "tibibytes"},
    {"KBy", "kilobytes"},   {"MBy", "megabytes"},
    {"GBy", "gigabytes"},   {"TBy", "terabytes"},
    {"m", "meters"},        {"V", "volts"},
    {"A", "amperes"},       {"J", "joules"},
    {"W", "watts"},         {"g", "grams"},
    {"Cel", "celsius"},     {"Hz", "hertz"},
    {"%", "percent"},       {"1", ""},
    {NULL, NULL},
};

static const struct word periods[] = {
    {"s", "second"}, {"m", "minute"}, {"h", "hour"}, {"d", "day"},
    {"w", "week"},   {"mo", "month"}, {"y", "year"}, {NULL, NULL},
};

/* Each label, and the resource attribute that it is taken from when that has another name. */
static const struct {
    const char *label;
    const char *source;
} resource_labels[OTLP_RESOURCE_LABELS_MAX] = {
    {"job", "service.name"},    {"instance", "service.instance.id"},
    {"service.name"},           {"service.namespace"},
    {"service.version"},        {"service.instance.id"},
    {"deployment.environment"}, {"deployment.environment.name"},
    {"cloud.region"},           {"cloud.availability_zone"},
    {"container.name"},         {"k8s.cluster.name"},
    {"k8s.namespace.name"},     {"k8s.pod.name"},
    {"k8s.container.name"},     {"k8s.deployment.name"},
    {"k8s.replicaset.name"},    {"k8s.statefulset.name"},
    {"k8s.daemonset.name"},     {"k8s.job.name"},
    {"k8s.cronjob.name"},
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_char(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool take_word(struct str *rest, struct str *word)
{
    while (rest->len > 0 && !is_word_char(rest->ptr[0]))
        *rest = str_skip(*rest, 1);
    size_t len = 0;
    while (len < rest->len && is_word_char(rest->ptr[len]))
        len++;
    *word = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return len > 0;
}

static bool has_word(struct str text, struct str wanted)
{
    for (struct str word; take_word(&text, &word);) {
        if (str_equal(word, wanted))
            return true;
    }
    return false;
}

/* Appends the words of `text` other than `except`, with underscores between. */
static void add_words(struct buf *name, struct str text, struct str except)
{
    for (struct str word; take_word(&text, &word);) {
        if (str_equal(word, except))
            continue;
        if (name->len > 0)
            buf_add_char(name, '_');
        buf_add_str(name, word);
    }
}

static void add_unit(struct buf *name, struct str joiner, struct str unit,
                     const struct word known[], struct str except)
{
    unit = str_trim(unit);
    if (str_contains(unit, "{") || str_contains(unit, "}"))
        return;
    for (; known->symbol; known++) {
        if (str_is(unit, known->symbol)) {
            unit = str_of(known->name);
            break;
        }
    }
    struct buf words = BUF_INIT;
    add_words(&words, unit, STR_EMPTY);
    if (words.len > 0 && !has_word(buf_str(name), buf_str(&words))) {
        add_words(name, joiner, except);
        add_words(name, buf_str(&words), except);
    }
    buf_release(&words);
}

/* The word that ends the name, and is taken out of the rest of it. */
static struct str last_word(const Otlp__Metric *metric)
{
    if (metric->data_case == OTLP__METRIC__DATA_SUM && metric->sum->is_monotonic)
        return STR("total");
    if (metric->data_case == OTLP__METRIC__DATA_GAUGE && str_is(otlp_str(metric->unit), "1"))
        return STR("ratio");
    return STR_EMPTY;
}

void otlp_add_metric_name(struct buf *out, const Otlp__Metric *metric)
{
    struct str last = last_word(metric);
    struct str period = otlp_str(metric->unit);
    struct str unit = STR_EMPTY;
    str_split(&period, '/', &unit);

    struct buf name = BUF_INIT;
    add_words(&name, otlp_str(metric->name), last);
    add_unit(&name, STR_EMPTY, unit, units, last);
    add_unit(&name, STR("per"), period, periods, last);
    add_words(&name, last, STR_EMPTY);
    if (name.len > 0 && is_digit(name.data[0]))
        buf_add_char(out, '_');
    buf_add_str(out, buf_str(&name));
    buf_release(&name);
}

bool otlp_metric_name_is_reserved(struct str table)
{
    static const char *const owners[] = {"tma1", "opentelemetry", "greptime", "sqlite", NULL};
    struct str first;
    take_word(&table, &first);
    return str_is_any_nocase(first, owners);
}

void otlp_add_label_name(struct buf *out, struct str key)
{
    size_t start = out->len;
    for (size_t i = 0; i < key.len; i++) {
        bool continues_character = ((unsigned char)key.ptr[i] & 0xC0) == 0x80;
        if (!continues_character)
            buf_add_char(out, (char)(is_word_char(key.ptr[i]) ? key.ptr[i] : '_'));
    }
    struct str name = str_skip(buf_str(out), start);
    const char *prefix = NULL;
    if (name.len > 0 && is_digit(name.ptr[0]))
        prefix = "key_";
    else if (str_starts(name, "_") && !str_starts(name, "__"))
        prefix = "key";
    if (!prefix)
        return;
    char *rest = str_dup(name);
    buf_set_len(out, start);
    buf_printf(out, "%s%s", prefix, rest);
    free(rest);
}

size_t otlp_resource_labels(const Otlp__Resource *resource,
                            Otlp__KeyValue labels[OTLP_RESOURCE_LABELS_MAX])
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(resource_labels); i++) {
        const char *label = resource_labels[i].label;
        const char *source = resource_labels[i].source;
        const Otlp__AnyValue *value = otlp_find(OTLP_ATTRIBUTES(resource), source ? source : label);
        if (!value)
            continue;
        otlp__key_value__init(&labels[count]);
        labels[count].key = otlp_bytes(str_of(label));
        labels[count++].value = (Otlp__AnyValue *)value;
    }
    return count;
}
