#include "version.h"

#include "tma1/base/order.h"

#include <ctype.h>
#include <string.h>

#define PARTS 3

struct version {
    int64_t numbers[PARTS];
    struct str prerelease;
};

static bool parse(struct str text, struct version *version)
{
    struct str numbers = STR_EMPTY, part;
    version->prerelease = str_skip(text, str_starts(text, "v"));
    str_split(&version->prerelease, '-', &numbers);
    for (size_t i = 0; i < PARTS; i++) {
        if (!str_split(&numbers, '.', &part) || !str_to_int(part, &version->numbers[i]))
            return false;
    }
    return numbers.len == 0;
}

bool version_is_valid(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!isalnum((unsigned char)text.ptr[i]) && text.ptr[i] != '.' && text.ptr[i] != '-')
            return false;
    }
    struct version version;
    return text.len < VERSION_SIZE && parse(text, &version);
}

static int compare_prereleases(struct str a, struct str b)
{
    if (a.len == 0 || b.len == 0)
        return (a.len == 0) - (b.len == 0);
    struct str part_a, part_b;
    while (a.len > 0 && b.len > 0 && str_split(&a, '.', &part_a) && str_split(&b, '.', &part_b)) {
        int64_t number_a, number_b;
        bool numeric = str_to_int(part_a, &number_a) && str_to_int(part_b, &number_b);
        int order = numeric ? compare_numbers(number_a, number_b) : str_compare(part_a, part_b);
        if (order != 0)
            return order;
    }
    return (a.len > 0) - (b.len > 0);
}

int version_compare(const char *a, const char *b)
{
    struct version first, second;
    bool first_valid = parse(str_of(a), &first);
    bool second_valid = parse(str_of(b), &second);
    if (!first_valid || !second_valid)
        return first_valid - second_valid;
    for (size_t i = 0; i < PARTS; i++) {
        if (first.numbers[i] != second.numbers[i])
            return compare_numbers(first.numbers[i], second.numbers[i]);
    }
    return compare_prereleases(first.prerelease, second.prerelease);
}

bool version_of_output(struct str output, char version[VERSION_SIZE])
{
    struct str line;
    while (str_split(&output, '\n', &line)) {
        struct str value = str_trim(str_skip(line, strlen("version:")));
        if (str_starts(line, "version:") && version_is_valid(value))
            return str_copy(version, VERSION_SIZE, value);
    }
    return false;
}
