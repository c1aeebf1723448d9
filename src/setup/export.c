/* An agent's OTLP export. Its settings carry no mark of ours, so the receipt notes each value that
 * we wrote, and only those are ever changed or removed. */
#include "parts.h"

#include <stdlib.h>
#include <string.h>

/* `[otel]` is a table of its own in TOML. */
#define TABLE_DEPTH 1

struct survey {
    struct site *site;
    struct document *doc;
    const char *ours;  /* an endpoint that leads to tma1 */
    const char *other; /* one that does not, and where it is set */
    const char *other_name;
    const char *claim;
};

static const char *note_key(struct document *doc, const char *path)
{
    return document_path(doc, "wrote %s", path);
}

static bool is_as_we_wrote(struct document *doc, const char *path)
{
    const char *noted = receipt_get(doc->receipt, doc->file, note_key(doc, path));
    return noted && str_is(span_source(document_get(doc, path)), noted);
}

/* An address may hold a password or a key. */
static const char *without_secrets(struct site *site, struct str url)
{
    struct str rest = url, address = STR_EMPTY;
    str_after(url, "://", &rest);
    struct str scheme = str_head(url, url.len - rest.len);
    str_split(&rest, '?', &address);
    while (str_after(address, "@", &address))
        continue;
    return site_format(site, "%.*s%.*s", STR_ARG(scheme), STR_ARG(address));
}

static void see_endpoint(struct survey *survey, const char *name, struct str url, bool is_noted)
{
    if (url.len == 0)
        return;
    if (is_noted || site_leads_to_port(survey->site, url, survey->site->config->port)) {
        survey->ours = without_secrets(survey->site, url);
    } else {
        survey->other = without_secrets(survey->site, url);
        survey->other_name = name;
    }
}

/* The file's value beats the shell's. */
static struct str variable(struct survey *survey, const struct otlp_part *part, const char *name,
                           bool *is_noted)
{
    struct document *doc = survey->doc;
    *is_noted = false;
    if (part->variables_path) {
        const char *path = document_path(doc, "%s.%s", part->variables_path, name);
        *is_noted = is_as_we_wrote(doc, path);
        if (document_get(doc, path).ptr)
            return document_text(doc, path);
    }
    return str_of(getenv(name));
}

static void see_file(struct survey *survey, const struct adapter *adapter)
{
    const struct otlp_part *part = &adapter->otlp;
    struct document *doc = survey->doc;
    if (part->endpoint)
        see_endpoint(survey, part->endpoint, document_text(doc, part->endpoint),
                     is_as_we_wrote(doc, part->endpoint));
    for (const char *const *path = part->claims; path && *path; path++) {
        if (document_get(doc, *path).ptr && !is_as_we_wrote(doc, *path))
            survey->claim = *path;
    }
    for (const struct setting *setting = part->settings; setting->path; setting++) {
        if (document_get(doc, setting->path).ptr && !is_as_we_wrote(doc, setting->path) &&
            !document_has(doc, setting->path, site_fill(survey->site, adapter, setting->value)))
            survey->claim = setting->path;
    }
}

static struct survey survey_of(struct site *site, const struct adapter *adapter,
                               struct document *doc)
{
    const struct otlp_part *part = &adapter->otlp;
    struct survey survey = {site, doc};
    bool is_noted;
    for (const char *const *name = part->endpoint_variables; name && *name; name++) {
        struct str url = variable(&survey, part, *name, &is_noted);
        see_endpoint(&survey, *name, url, is_noted);
    }
    for (const char *const *name = part->claim_variables; name && *name; name++) {
        if (variable(&survey, part, *name, &is_noted).len > 0 && !is_noted)
            survey.claim = *name;
    }
    if (part->file)
        see_file(&survey, adapter);
    return survey;
}

static bool is_foreign(const struct survey *survey)
{
    return survey->other || (survey->claim && !survey->ours);
}

static bool needs_writing(struct site *site, const struct adapter *adapter, struct document *doc,
                          const struct setting *setting)
{
    if (!document_get(doc, setting->path).ptr)
        return true;
    return is_as_we_wrote(doc, setting->path) &&
           !document_has(doc, setting->path, site_fill(site, adapter, setting->value));
}

void export_add(struct site *site, const struct adapter *adapter, struct document *doc)
{
    struct survey survey = survey_of(site, adapter, doc);
    if (is_foreign(&survey))
        return;
    for (const struct setting *setting = adapter->otlp.settings; setting->path; setting++) {
        if (!needs_writing(site, adapter, doc, setting))
            continue;
        struct str value = site_fill(site, adapter, setting->value);
        document_set(doc, setting->path, value, TABLE_DEPTH);
        receipt_put(doc->receipt, doc->file, note_key(doc, setting->path), value.ptr);
    }
}

void export_adopt(struct site *site, const struct adapter *adapter, struct document *doc, int port)
{
    const struct otlp_part *part = &adapter->otlp;
    if (!port || !part->endpoint ||
        !site_leads_to_port(site, document_text(doc, part->endpoint), port))
        return;
    for (const struct setting *setting = part->settings; setting->path; setting++) {
        struct str value = span_source(document_get(doc, setting->path));
        if (strcmp(setting->path, part->endpoint) == 0 || str_is(value, setting->value))
            receipt_put(doc->receipt, doc->file, note_key(doc, setting->path),
                        arena_copy(&doc->arena, value).ptr);
    }
}

bool export_remove(struct site *site, const struct adapter *adapter, struct document *doc)
{
    const struct setting *settings = adapter->otlp.settings;
    struct survey before = {site, doc}, after = {site, doc};
    see_file(&before, adapter);
    /* The user has since pointed it at another collector, which needs the other settings too. */
    if (before.other)
        return true;
    for (const struct setting *setting = settings; setting->path; setting++) {
        if (is_as_we_wrote(doc, setting->path))
            document_remove(doc, setting->path);
    }
    see_file(&after, adapter);
    return !after.ours;
}

void export_inspect(struct site *site, const struct adapter *adapter, struct document *doc,
                    struct wiring_part *out)
{
    const struct otlp_part *part = &adapter->otlp;
    struct survey survey = survey_of(site, adapter, doc);
    out->target = survey.other ? survey.other : survey.ours ? survey.ours : "";
    out->state = is_foreign(&survey) ? WIRING_FOREIGN : survey.ours ? WIRING_OK : WIRING_ABSENT;
    if (survey.other)
        out->detail = site_format(site, "%s already sends it to another collector, %s",
                                  survey.other_name, survey.other);
    else if (out->state == WIRING_FOREIGN)
        out->detail =
            site_format(site, "%s is already set, for another collector or for none", survey.claim);
    else if (!survey.ours && !part->endpoint)
        out->detail = site_format(site, "start it with OTEL_EXPORTER_OTLP_ENDPOINT=%s", site->url);
    for (const struct setting *setting = part->settings;
         out->state == WIRING_OK && setting && setting->path; setting++) {
        if (needs_writing(site, adapter, doc, setting)) {
            out->state = WIRING_STALE;
            out->detail = site_format(site, "%s is missing or out of date", setting->path);
        }
    }
}
