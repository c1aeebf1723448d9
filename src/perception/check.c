#include "tma1/perception/check.h"

#include "tma1/base/fs.h"

#include <ctype.h>

#define NESTED_SHELLS_MAX 2

struct parse {
    struct arena *arena;
    struct check *check;
    struct buf text;
};

/* Empty for a word that limits nothing. */
static struct str operand_of(struct str word, struct check_part *part)
{
    static const char *const filters[] = {
        "-run", "-k", "-t", "-m", "-g", "-R", "--grep", "--filter", "--test-name-pattern", NULL};
    struct str flag;
    if (str_starts(word, "-") && str_split(&word, '=', &flag)) {
        part->has_filter |= str_is_any(flag, filters);
        return str_is_any(flag, filters) ? shell_unquoted(word) : STR_EMPTY;
    }
    word = shell_unquoted(word);
    word = str_skip(word, str_starts(word, "./") ? 2 : 0);
    part->is_recursive |= str_is(word, "...");
    while (str_ends(word, ".") || str_ends(word, "/"))
        word.len--;
    bool is_value = word.len > 0 && isdigit((unsigned char)word.ptr[0]);
    return is_value || str_is(word, "run") ? STR_EMPTY : word;
}

/* True for a flag whose next word says how the check runs, and not what it checks. */
static bool precedes_setting(struct program program, struct str word)
{
    static const char *const anywhere[] = {
        "--tb",     "--reporter",       "--color",         "--cov",    "--cov-report",
        "--format", "--message-format", "--output-format", "--config", "-coverprofile",
        NULL};
    static const char *const of_pytest[] = {"-n", "-p", "-o", "-W", "-r", "--dist", NULL};
    return str_is_any(word, anywhere) ||
           (str_is(program.name, "pytest") && str_is_any(word, of_pytest));
}

static void add_part(struct parse *parse, const struct simple_command *command,
                     struct program program)
{
    struct check *check = parse->check;
    if (check->part_count == 0)
        check->directory = arena_copy(parse->arena, command->directory);
    for (size_t i = 0; i < command->count; i++) {
        buf_add_cstr(&parse->text, i > 0 ? " " : check->part_count > 0 ? " && " : "");
        buf_add_str(&parse->text, command->words[i]);
    }
    struct check_part *part = &check->parts[check->part_count++];
    struct operand *operands = arena_alloc(parse->arena, command->count * sizeof(*operands));
    *part = (struct check_part){program, operands};
    part->program.name = arena_copy(parse->arena, program.name);
    part->program.verb = arena_copy(parse->arena, program.verb);
    for (size_t i = program.first_argument; i < command->count; i++) {
        if (precedes_setting(program, command->words[i - 1]))
            continue;
        struct str operand = operand_of(command->words[i], part);
        struct str path = shell_resolve(parse->arena, command->directory, operand);
        if (!str_equal(path, shell_resolve(parse->arena, command->directory, STR_EMPTY)))
            operands[part->operand_count++] =
                (struct operand){arena_copy(parse->arena, operand), path, str_starts(operand, "/")};
    }
    if (program.kind > check->kind)
        check->kind = program.kind;
    check->is_in_background |= command->joint == JOINT_BACKGROUND;
}

static bool runs_line(const struct simple_command *command)
{
    return command->count == 3 && program_is_shell(command->words[0]) &&
           (str_is(command->words[1], "-c") || str_is(command->words[1], "-lc"));
}

static void parse_line(struct parse *parse, struct str text, struct str directory, int depth)
{
    struct check *check = parse->check;
    struct shell_line line = {text, directory, parse->arena};
    struct simple_command command;
    while (shell_next(&line, &command)) {
        struct program program = program_of(&command);
        if (runs_line(&command) && depth < NESTED_SHELLS_MAX)
            parse_line(parse, shell_unquoted(command.words[2]), command.directory, depth + 1);
        else if (program.kind != CHECK_NONE && check->part_count < CHECK_PARTS_MAX)
            add_part(parse, &command, program);
        else if (check->part_count > 0)
            check->has_sequel = true;
        if (check->part_count > 0 && command.joint != JOINT_AND && command.joint != JOINT_END)
            check->hides_failure = true;
    }
}

bool check_parse(struct arena *arena, struct str command, struct str cwd, struct check *check)
{
    *check = (struct check){0};
    struct parse parse = {arena, check};
    parse_line(&parse, command, cwd, 0);
    check->text = arena_take(arena, &parse.text);
    struct hash key = {0};
    hash_add(&key, check->text);
    hash_add(&key, check->directory);
    check->key = key.low;
    return check->part_count > 0;
}

enum check_result check_judge(const struct check *check, const struct tool *tool)
{
    bool has_ended = tool->outcome == OUTCOME_OK || tool->outcome == OUTCOME_FAILED;
    if (!has_ended || tool->verdict == VERDICT_UNFINISHED || check->is_in_background)
        return CHECK_UNKNOWN;
    if (tool->verdict == VERDICT_FAILED)
        return CHECK_FAILED;
    bool shows_errors = tool->verdict == VERDICT_ERRORS;
    if (tool->outcome == OUTCOME_FAILED)
        return shows_errors || !check->has_sequel ? CHECK_FAILED : CHECK_UNKNOWN;
    bool is_sure = tool->exit_code.known && !check->hides_failure;
    return shows_errors && !is_sure ? CHECK_FAILED : CHECK_PASSED;
}

/* An agent that has lost its way in the folders gives the same path again in full. */
static bool includes(const struct operand *wider, const struct operand *narrower)
{
    if (str_equal(str_head(narrower->path, wider->path.len), wider->path))
        return true;
    return wider->is_absolute && wider->path.len > narrower->text.len &&
           str_ends(wider->path, narrower->text.ptr) &&
           wider->path.ptr[wider->path.len - narrower->text.len - 1] == '/';
}

/* True when each operand of `each` includes, or else is included in, some operand of `some`. */
static bool operands_pair(const struct check_part *each, const struct check_part *some,
                          bool each_is_wider)
{
    for (const struct operand *one = each->operands; one < each->operands + each->operand_count;
         one++) {
        bool is_paired = false;
        for (const struct operand *other = some->operands;
             other < some->operands + some->operand_count; other++)
            is_paired |= each_is_wider ? includes(one, other) : includes(other, one);
        if (!is_paired)
            return false;
    }
    return true;
}

/* Where the wider check ran, seen from the narrower. */
enum vantage {
    ELSEWHERE,
    ABOVE,
    BESIDE,
};

static bool part_covers(const struct check_part *wider, const struct check_part *narrower,
                        enum vantage vantage)
{
    const struct program *wide = &wider->program, *narrow = &narrower->program;
    if (!str_equal(wide->name, narrow->name))
        return wider->operand_count == 0 && vantage >= ABOVE && program_stands_for(wide, narrow);
    if (!program_includes(wide, narrow))
        return false;
    if (wider->operand_count == 0)
        return vantage == BESIDE || (vantage == ABOVE && wider->is_recursive);
    bool names_more =
        !wider->has_filter && narrower->operand_count > 0 && operands_pair(narrower, wider, false);
    return names_more || operands_pair(wider, narrower, true);
}

bool check_covers(const struct check *wider, const struct check *narrower)
{
    if (wider->key == narrower->key)
        return true;
    enum vantage vantage = path_within(narrower->directory, wider->directory) ? ABOVE : ELSEWHERE;
    if (str_equal(wider->directory, narrower->directory))
        vantage = BESIDE;
    for (size_t i = 0; i < narrower->part_count; i++) {
        bool is_covered = false;
        for (size_t k = 0; k < wider->part_count; k++)
            is_covered |= part_covers(&wider->parts[k], &narrower->parts[i], vantage);
        if (!is_covered)
            return false;
    }
    return true;
}
