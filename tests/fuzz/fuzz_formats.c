/* The small formats. The first byte picks one. */
#include "../../src/agents/editors/wire.h"
#include "../../src/perception/told.h"
#include "../../src/reports/zone_file.h"
#include "fuzz.h"

#include "tma1/base/clock.h"
#include "tma1/base/envelope.h"
#include "tma1/http/form.h"
#include "tma1/ingest/prices_edit.h"

#include <stdlib.h>

#define SOME_MS INT64_C(1798193400000)

/* What is written is read back, its beginning is partial, and with a byte changed it is not read.
 */
static void check_envelope(struct str input)
{
    struct envelope read;
    for (struct str rest = input; envelope_take(&rest, &read) == ENVELOPE_OK;)
        assert(envelope_is_word(read.id) && envelope_is_word(read.source));
    struct buf entry = BUF_INIT;
    envelope_add(&entry, &(struct envelope){STR("id"), STR("codex"), SOME_MS, input});
    struct str rest = buf_str(&entry);
    enum envelope_status status = envelope_take(&rest, &read);
    assert(status == ENVELOPE_OK && rest.len == 0 && str_equal(read.body, input));
    size_t place = hash_bytes(input) % entry.len;
    rest = str_head(buf_str(&entry), place);
    status = envelope_take(&rest, &read);
    assert(status == ENVELOPE_PARTIAL);
    entry.data[place] ^= 1;
    rest = buf_str(&entry);
    status = envelope_take(&rest, &read);
    assert(status != ENVELOPE_OK);
    buf_release(&entry);
}

static void check_form(struct str input)
{
    struct buf form = BUF_INIT, value = BUF_INIT;
    form_get(input, "a", &value);
    int64_t number = form_int(input, "a", 5, 1, 9);
    assert(value.len <= input.len && number >= 1 && number <= 9);
    form_add(&form, "a", input);
    form_add(&form, "b", input);
    size_t count = form_get(buf_str(&form), "b", &value);
    assert(count == 1 && str_equal(buf_str(&value), input));
    buf_release(&value);
    buf_release(&form);
}

static void check_rule(const struct zone_rule *rule)
{
    int64_t next = zone_rule_next_change(rule, SOME_MS);
    assert(next > SOME_MS && llabs(zone_rule_offset(rule, SOME_MS)) < 2 * MS_PER_DAY);
    assert(next == INT64_MAX ||
           zone_rule_offset(rule, next - 1) == zone_rule_offset(rule, SOME_MS));
}

static void check_zone_rule(struct str input)
{
    struct zone_rule rule;
    if (zone_rule_parse(input, &rule))
        check_rule(&rule);
}

static void check_zone_file(struct str input)
{
    char *path = scratch_write(STR("zone"), input);
    struct zone_history history;
    if (zone_file_read(path, &history, NULL) == 0) {
        for (size_t i = 1; i < history.change_count; i++)
            assert(history.changes[i - 1].ms <= history.changes[i].ms);
        check_rule(&history.rule);
        free(history.changes);
    }
    scratch_delete(path);
}

static void check_time(struct str input)
{
    int64_t ms, again;
    char text[CLOCK_TEXT_SIZE];
    if (!clock_parse(input, &ms))
        return;
    clock_format(ms, text);
    assert(!clock_parse(str_of(text), &again) || again == ms);
}

static void check_prices(struct str input)
{
    const int64_t most = INT64_C(100000000000);
    const struct billable call = {STR("m"), most, most, most, most, 1, most, STR("fast"), true};
    char *path = scratch_write(STR(PRICES_FILE), input);
    struct error err;
    struct prices *prices = prices_load(path, &err);
    int64_t cost;
    if (prices && prices_cost(prices, &call, &cost))
        assert(cost >= 0);
    if (prices)
        prices_free(prices);
    scratch_delete(path);
}

/* Whatever an import takes from the table, the prices still load. */
static void check_price_import(struct str input)
{
    char *path = scratch_write(STR(PRICES_FILE), STR("{\"version\": 1, \"models\": {}}"));
    struct price_import import = {input, STR("a table")};
    struct error err;
    if (prices_import(path, &import, &err) == 0) {
        struct prices *prices = prices_load(path, &err);
        assert(prices);
        prices_free(prices);
        (void)prices_unimport(path, &err);
    }
    scratch_delete(path);
}

static void check_model(struct str input)
{
    assert(prices_model_key(input).len <= input.len);
}

static void check_memo(struct str input)
{
    struct told told = {0};
    struct buf memo = BUF_INIT;
    told_decode(&told, input);
    told_encode(&told, &memo);
    assert(told.count <= SAYINGS_KEPT && is_clean_json(buf_str(&memo)));
    buf_release(&memo);
}

static void check_wire(struct str input)
{
    (void)wire_is_whole(input);
    (void)wire_number(input, "1.2");
    (void)wire_ms(input, "1");
    assert(wire_bytes(input, "1.1.2").len <= input.len);
}

void fuzz_formats(struct str input)
{
    static const struct {
        const char *letter;
        void (*check)(struct str input);
    } formats[] = {
        {"e", check_envelope},  {"f", check_form},         {"r", check_zone_rule},
        {"z", check_zone_file}, {"t", check_time},         {"p", check_prices},
        {"i", check_model},     {"m", check_memo},         {"w", check_wire},
        {"h", fuzz_http},       {"l", check_price_import},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (str_starts(input, formats[i].letter))
            formats[i].check(str_skip(input, 1));
    }
}
