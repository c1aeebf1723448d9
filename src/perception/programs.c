#include "tma1/perception/programs.h"

#include "tma1/base/fs.h"

#include <ctype.h>

static const char *const package_managers[] = {"npm", "pnpm", "yarn", "bun", "composer", NULL};
static const char *const makers[] = {"make",   "gmake",   "ninja", "mvn", "mvnw",
                                     "gradle", "gradlew", "sbt",   NULL};

static enum check_kind kind_of_tool(struct str name)
{
    static const char *const testers[] = {"pytest",  "py.test",   "unittest", "nose2",    "tox",
                                          "nox",     "jest",      "vitest",   "mocha",    "ava",
                                          "phpunit", "pest",      "rspec",    "cucumber", "ctest",
                                          "bats",    "gotestsum", "prove",    NULL};
    static const char *const builders[] = {
        "tsc",        "vue-tsc", "cc",      "c++",        "gcc",        "g++",
        "clang",      "clang++", "rustc",   "javac",      "kotlinc",    "swiftc",
        "xcodebuild", "msbuild", "webpack", "py_compile", "compileall", NULL};
    static const char *const linters[] = {
        "eslint",     "oxlint",  "mypy",          "pyright",     "basedpyright",
        "flake8",     "pylint",  "golangci-lint", "staticcheck", "shellcheck",
        "clang-tidy", "rubocop", "phpstan",       NULL};
    if (str_is_any(name, testers))
        return CHECK_TEST;
    if (str_is_any(name, builders))
        return CHECK_BUILD;
    return str_is_any(name, linters) ? CHECK_LINT : CHECK_NONE;
}

static enum check_kind kind_of_term(struct str term)
{
    static const char *const tests[] = {"test", "tests",    "nextest", "spec",
                                        "e2e",  "runtests", NULL};
    static const char *const builds[] = {"build",  "compile", "assemble", "package",
                                         "verify", "ci",      NULL};
    static const char *const lints[] = {"lint",      "check",   "vet", "clippy",
                                        "typecheck", "analyze", NULL};
    if (str_is_any(term, tests))
        return CHECK_TEST;
    if (str_is_any(term, builds))
        return CHECK_BUILD;
    return str_is_any(term, lints) ? CHECK_LINT : CHECK_NONE;
}

/* By the terms in a name such as "test:unit" or "run_tests.sh". */
static enum check_kind kind_of_name(struct str name)
{
    enum check_kind kind = CHECK_NONE;
    while (name.len > 0) {
        size_t len = 0;
        while (len < name.len && isalnum((unsigned char)name.ptr[len]))
            len++;
        enum check_kind found = kind_of_term(str_head(name, len));
        kind = found > kind ? found : kind;
        name = str_skip(name, len + 1);
    }
    return kind;
}

static enum check_kind kind_of_script(struct str path)
{
    enum check_kind kind = kind_of_name(path_base(path));
    bool is_runner = str_is(path_base(path), "run") || str_starts(path_base(path), "run.");
    return kind == CHECK_NONE && is_runner ? kind_of_name(path_base(path_parent(path))) : kind;
}

bool program_is_shell(struct str word)
{
    static const char *const shells[] = {"sh", "bash", "zsh", "dash", NULL};
    return str_is_any(path_base(word), shells);
}

static bool is_interpreter(struct str name)
{
    static const char *const others[] = {"node", "tsx", "ts-node", "ruby", "php", "perl", NULL};
    return str_starts(name, "python") || program_is_shell(name) || str_is_any(name, others);
}

/* The first word from `at` on that is neither a flag nor a flag's value, or the count. */
static size_t next_plain_word(const struct simple_command *command, size_t at)
{
    static const char *const with_value[] = {"-C",    "-f",          "-F",        "-w",
                                             "-p",    "--filter",    "--prefix",  "--cwd",
                                             "--dir", "--workspace", "workspace", NULL};
    for (; at < command->count; at++) {
        struct str word = command->words[at];
        if (str_is_any(word, with_value))
            at++;
        else if (!str_starts(word, "-") && !str_starts(word, "+") && !str_contains(word, "=") &&
                 !isdigit((unsigned char)word.ptr[0]))
            return at;
    }
    return command->count;
}

static struct str word_at(const struct simple_command *command, size_t at)
{
    return at < command->count ? shell_unquoted(command->words[at]) : STR_EMPTY;
}

static struct program program_at(const struct simple_command *command, size_t at);

static struct program interpreted(const struct simple_command *command, struct str name, size_t at)
{
    for (; str_starts(word_at(command, at), "-"); at++) {
        struct str flag = word_at(command, at);
        if (str_is(flag, "-m"))
            return program_at(command, at + 1);
        at += str_is(flag, "-W") || str_is(flag, "-X") || str_is(flag, "--import");
        if (str_is(flag, "--test"))
            return (struct program){CHECK_TEST, name, flag, .first_argument = at + 1};
        bool runs_no_file = str_is(flag, "-") || str_is(flag, "-c") ||
                            (str_is(flag, "-e") && !program_is_shell(name));
        if (runs_no_file || str_is(flag, "-n") || str_is(flag, "--check"))
            return (struct program){0};
    }
    struct str script = word_at(command, at);
    if (str_is(path_base(script), "manage.py") || str_is(script, "artisan"))
        return program_at(command, at);
    return (struct program){kind_of_script(script), path_base(script), .first_argument = at + 1};
}

/* `make` and its like build whatever they are given, but for some well-known chores. */
static struct program with_targets(const struct simple_command *command, struct program program,
                                   size_t at)
{
    static const char *const chores[] = {
        "clean",  "distclean", "help", "run",   "dev",   "serve",        "start",   "deploy", "fmt",
        "format", "up",        "down", "setup", "tasks", "dependencies", "bootRun", NULL};
    at = next_plain_word(command, at);
    program.kind = at == command->count ? CHECK_BUILD : CHECK_NONE;
    program.first_argument = at;
    for (; at < command->count; at = next_plain_word(command, at + 1)) {
        struct str target = word_at(command, at);
        enum check_kind kind = str_is(target, "check") ? CHECK_TEST : kind_of_name(target);
        if (kind == CHECK_NONE && !str_is_any(target, chores))
            kind = CHECK_BUILD;
        if (kind > program.kind) {
            program.kind = kind;
            program.verb = target;
            program.first_argument = at + 1;
        }
    }
    return program;
}

static struct program with_verb(const struct simple_command *command, struct program program,
                                size_t at)
{
    bool manages_packages = str_is_any(program.name, package_managers);
    at = next_plain_word(command, at);
    struct str verb = word_at(command, at);
    bool names_task = str_is(verb, "run") || str_is(verb, "run-script") || str_is(verb, "task");
    if (names_task && (manages_packages || program.runs_tasks || str_is(verb, "task"))) {
        at = next_plain_word(command, at + 1);
        verb = word_at(command, at);
    } else if (manages_packages && str_is(verb, "ci")) {
        return (struct program){0}; /* it installs */
    }
    if (kind_of_tool(verb) != CHECK_NONE)
        return program_at(command, at);
    program.kind = kind_of_name(path_base(verb));
    program.verb = verb;
    program.first_argument = at + 1;
    return program;
}

static struct program program_at(const struct simple_command *command, size_t at)
{
    static const char *const task_runners[] = {"make", "gmake", "just", "task", "mise",
                                               "rake", "turbo", "nx",   NULL};
    static const char *const compilers[] = {"go",  "cargo", "dotnet", "swift", "zig",
                                            "mix", "stack", "cabal",  "bazel", NULL};
    static const char *const with_verbs[] = {"npm",      "pnpm",  "yarn",    "bun",   "deno",
                                             "composer", "meson", "flutter", "dart",  "playwright",
                                             "vite",     "next",  "ng",      "rails", "manage.py",
                                             "artisan",  "ruff",  "biome",   "ty",    NULL};
    struct str path = word_at(command, at);
    struct str name = path_base(path);
    struct program program = {
        .kind = kind_of_tool(name),
        .name = name,
        .tests_build = str_is_any(name, compilers),
        .runs_tasks = str_is_any(name, task_runners),
        .first_argument = at + 1,
    };
    if (program.kind != CHECK_NONE)
        return program;
    if (is_interpreter(name))
        return interpreted(command, name, at + 1);
    if (str_is_any(name, makers))
        return with_targets(command, program, at + 1);
    if (program.tests_build || program.runs_tasks || str_is_any(name, with_verbs))
        return with_verb(command, program, at + 1);
    if (str_is(name, "cmake"))
        program.kind = str_is(word_at(command, at + 1), "--build") ? CHECK_BUILD : CHECK_NONE;
    else if (name.len < path.len && !str_ends(path, "/bin/test"))
        program.kind = kind_of_script(path);
    return program;
}

struct program program_of(const struct simple_command *command)
{
    static const char *const inquiries[] = {"--help", "-h",    "--version", "--collect-only",
                                            "--list", "-list", "--dry-run", NULL};
    for (size_t i = 1; i < command->count; i++) {
        if (str_is_any(command->words[i], inquiries))
            return (struct program){0};
    }
    return program_at(command, 0);
}

bool program_stands_for(const struct program *task, const struct program *other)
{
    static const char *const packaged[] = {
        "tsc", "vue-tsc", "webpack", "vite",   "next",  "jest",    "vitest",  "mocha",
        "ava", "node",    "eslint",  "oxlint", "biome", "phpunit", "phpstan", NULL};
    bool is_script = str_is_any(task->name, package_managers) && str_is_any(other->name, packaged);
    return task->kind == other->kind && (is_script || (task->runs_tasks && !other->runs_tasks));
}

bool program_includes(const struct program *wide, const struct program *narrow)
{
    static const char *const main_targets[] = {"", "all", "build", NULL};
    if (str_equal(wide->verb, narrow->verb))
        return true;
    if (str_is(wide->name, "cargo") && str_is(narrow->verb, "check"))
        return true; /* whatever else it checks, it compiles first */
    bool is_main_build =
        str_is_any(narrow->name, makers) &&
        (str_is_any(narrow->verb, main_targets) || str_starts(narrow->verb, "compile"));
    return wide->kind == CHECK_TEST && narrow->kind == CHECK_BUILD &&
           (wide->tests_build || is_main_build);
}
