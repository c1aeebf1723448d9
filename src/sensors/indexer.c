#include "indexer.h"

#include "tma1/base/fs.h"
#include "tma1/base/json_writer.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NAMES_MAX 4096
#define TOP_FOLDERS_MAX 24
#define MANIFEST_MAX ((size_t)4 * 1024 * 1024)
#define SOURCE_DEPTH_MAX 3
#define SOURCE_NAMES_MAX 5000

static const struct stack {
    const char *marker;
    const char *language;
    const char *build_system;
    const char *test_framework;
} stacks[] = {
    {"go.mod", "go", "go", "go test"},
    {"Cargo.toml", "rust", "cargo", "cargo test"},
    {"pyproject.toml", "python", "pip / poetry", "pytest"},
    {"setup.py", "python", "pip", "pytest"},
    {"requirements.txt", "python", "pip", "pytest"},
    {"package.json", "javascript", "npm", ""},
    {"pom.xml", "java", "maven", "junit"},
    {"build.gradle", "java", "gradle", "junit"},
    {"build.gradle.kts", "kotlin", "gradle", "junit"},
    {"composer.json", "php", "composer", "phpunit"},
    {"Gemfile", "ruby", "bundler", "rspec"},
    {"mix.exs", "elixir", "mix", "exunit"},
    {"CMakeLists.txt", "c", "cmake", "ctest"},
    {"meson.build", "c", "meson", "meson test"},
    {"configure.ac", "c", "autotools", "make check"},
    {"Makefile", "c", "", ""},
};

struct census {
    size_t names;
    size_t c;
    size_t cpp;
    size_t scripts; /* Python, JavaScript and TypeScript */
};

struct survey {
    struct arena *arena;
    const char *tree;
    const char **names; /* at the top, sorted */
    size_t count;
    struct census census;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void list_top(struct survey *survey)
{
    survey->names = arena_alloc(survey->arena, NAMES_MAX * sizeof(*survey->names));
    DIR *stream = opendir(survey->tree);
    if (!stream)
        return;
    for (const struct dirent *item; survey->count < NAMES_MAX && (item = readdir(stream));) {
        if (item->d_name[0] != '.')
            survey->names[survey->count++] = arena_copy(survey->arena, str_of(item->d_name)).ptr;
    }
    closedir(stream);
    qsort(survey->names, survey->count, sizeof(*survey->names), compare_names);
}

static const char *path_of(const struct survey *survey, const char *name)
{
    return arena_printf(survey->arena, "%s/%s", survey->tree, name).ptr;
}

static bool has_file(const struct survey *survey, const char *name)
{
    struct stat info;
    return stat(path_of(survey, name), &info) == 0 && S_ISREG(info.st_mode);
}

static bool is_generated(struct str name)
{
    static const char *const names[] = {"node_modules", "target",      "dist",     "build",
                                        "out",          "__pycache__", "coverage", NULL};
    return str_is_any(name, names);
}

/* From the top, it goes only where projects keep their own code. */
static void count_sources(struct census *census, const char *folder, int depth)
{
    static const char *const homes[] = {"src", "source", "lib", "include", "app", NULL};
    static const char *const cpp[] = {"cc", "cpp", "cxx", "hpp", "hh", NULL};
    static const char *const scripts[] = {"py", "js", "jsx", "mjs", "ts", "tsx", NULL};
    DIR *stream = depth <= SOURCE_DEPTH_MAX ? opendir(folder) : NULL;
    if (!stream)
        return;
    for (const struct dirent *item; census->names < SOURCE_NAMES_MAX && (item = readdir(stream));) {
        const char *dot = strrchr(item->d_name, '.');
        struct str name = str_of(item->d_name);
        struct str extension = str_of(dot ? dot + 1 : "");
        census->names++;
        census->c += str_is(extension, "c");
        census->cpp += str_is_any(extension, cpp);
        census->scripts += str_is_any(extension, scripts);
        if (!dot && (depth == 0 ? str_is_any(name, homes) : !is_generated(name))) {
            char *inner = xasprintf("%s/%s", folder, item->d_name);
            count_sources(census, inner, depth + 1);
            free(inner);
        }
    }
    closedir(stream);
}

static void refine_javascript(const struct survey *survey, struct stack *stack)
{
    static const char *const runners[] = {"vitest", "jest", "mocha", "ava", "playwright"};
    static const char *const locks[][2] = {{"pnpm-lock.yaml", "pnpm"},
                                           {"yarn.lock", "yarn"},
                                           {"bun.lockb", "bun"},
                                           {"bun.lock", "bun"}};
    if (has_file(survey, "tsconfig.json"))
        stack->language = "typescript";
    for (size_t i = COUNT_OF(locks); i-- > 0;) {
        if (has_file(survey, locks[i][0]))
            stack->build_system = locks[i][1];
    }
    struct buf text = BUF_INIT;
    struct span manifest = {0};
    if (fs_read_file(path_of(survey, "package.json"), MANIFEST_MAX, &text, NULL) == 0)
        (void)span_parse(buf_str(&text), &manifest, NULL);
    struct span needs, dev_needs;
    SPAN_PICK(manifest, {"dependencies", &needs}, {"devDependencies", &dev_needs});
    if (span_given(span_get(needs, "@playwright/test")) ||
        span_given(span_get(dev_needs, "@playwright/test")))
        stack->test_framework = "playwright";
    for (size_t i = COUNT_OF(runners); i-- > 0;) {
        if (span_given(span_get(needs, runners[i])) || span_given(span_get(dev_needs, runners[i])))
            stack->test_framework = runners[i];
    }
    buf_release(&text);
}

/* The sources decide, and without any the build file does. A Makefile alone says nothing. */
static void refine_c(const struct survey *survey, struct stack *stack)
{
    const struct census *census = &survey->census;
    struct buf text = BUF_INIT;
    if (census->c + census->cpp > 0) {
        stack->language = census->cpp >= census->c ? "c++" : "c";
    } else if (strcmp(stack->marker, "Makefile") == 0) {
        stack->language = "";
    } else if (fs_read_file(path_of(survey, stack->marker), MANIFEST_MAX, &text, NULL) == 0) {
        struct str build = buf_str(&text);
        if (str_contains(build, "CXX") || str_contains(build, "cpp"))
            stack->language = "c++";
    }
    buf_release(&text);
}

/* A C project often has a pyproject.toml or package.json for its tools alone. */
static bool is_outweighed(const struct survey *survey, const struct stack *first,
                          const struct stack *native)
{
    static const char *const scripted[] = {"python", "javascript", "typescript", NULL};
    const struct census *census = &survey->census;
    return str_is_any(str_of(first->language), scripted) && native->build_system[0] &&
           str_is_any(str_of(native->language), (const char *const[]){"c", "c++", NULL}) &&
           census->c + census->cpp > census->scripts;
}

/* Fills `found` with one stack for each language, the main one first. Returns their number. */
static size_t find_stacks(const struct survey *survey, struct stack found[])
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        struct stack stack = stacks[i];
        if (!has_file(survey, stack.marker))
            continue;
        if (strcmp(stack.language, "javascript") == 0)
            refine_javascript(survey, &stack);
        else if (strcmp(stack.language, "c") == 0)
            refine_c(survey, &stack);
        bool is_new = stack.language[0] != '\0';
        for (size_t j = 0; j < count; j++)
            is_new &= strcmp(found[j].language, stack.language) != 0;
        if (!is_new)
            continue;
        size_t at = count > 0 && is_outweighed(survey, &found[0], &stack) ? 0 : count;
        memmove(found + at + 1, found + at, (count++ - at) * sizeof(*found));
        found[at] = stack;
    }
    return count;
}

static struct str close_list(struct arena *arena, struct writer *list)
{
    write_close(list, ']');
    return arena_take(arena, &list->text);
}

static void read_names(const struct survey *survey, struct project_index *index)
{
    static const char *const key_names[] = {
        "README",      "README.md",      "README.rst",      "README.txt",   "CLAUDE.md",
        "AGENTS.md",   "GEMINI.md",      "CONVENTIONS.md",  "LICENSE",      "LICENSE.md",
        "LICENSE.txt", "CHANGELOG.md",   "CONTRIBUTING.md", "SECURITY.md",  "Makefile",
        "Dockerfile",  "go.mod",         "package.json",    "Cargo.toml",   "pyproject.toml",
        "pom.xml",     "CMakeLists.txt", "meson.build",     "configure.ac", NULL,
    };
    struct writer files = {0};
    struct writer folders = {0};
    size_t folder_count = 0;
    write_open(&files, NULL, '[');
    write_open(&folders, NULL, '[');
    for (size_t i = 0; i < survey->count; i++) {
        struct str name = str_of(survey->names[i]);
        if (str_is_any(name, key_names) && has_file(survey, name.ptr)) {
            write_text(&files, NULL, name);
        } else if (folder_count < TOP_FOLDERS_MAX && !is_generated(name) &&
                   fs_is_folder(path_of(survey, name.ptr))) {
            write_text(&folders, NULL, name);
            folder_count++;
        }
    }
    index->key_files = close_list(survey->arena, &files);
    index->top_level_dirs = close_list(survey->arena, &folders);
}

struct project_index indexer_read(struct arena *arena, const char *tree)
{
    struct survey survey = {.arena = arena, .tree = tree};
    list_top(&survey);
    count_sources(&survey.census, tree, 0);
    struct stack found[COUNT_OF(stacks)] = {{0}};
    size_t count = find_stacks(&survey, found);
    struct project_index index = {
        .language = str_of(found[0].language),
        .build_system = str_of(found[0].build_system),
        .test_framework = str_of(found[0].test_framework),
    };
    if (has_file(&survey, "Makefile"))
        index.build_system = index.build_system.len == 0
                                 ? STR("make")
                                 : arena_printf(arena, "make (wraps %s)", found[0].build_system);
    struct writer others = {0};
    write_open(&others, NULL, '[');
    for (size_t i = 1; i < count; i++)
        write_text(&others, NULL, str_of(found[i].language));
    index.frameworks = close_list(arena, &others);
    read_names(&survey, &index);
    return index;
}
