/* What a prompt's text gives an agent to go on. Paths and names are runs of ASCII, so they are
 * found in a text of any language, with or without spaces. */
#include "prompt.h"

#include "tma1/base/text.h"
#include "tma1/base/words.h"

#include <ctype.h>
#include <string.h>

#define FENCE "```"
#define QUOTATION_MIN_CHARS 15
#define OPENING_WORDS 5
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const char *const verbs[] = {
    "fix",     "add",    "implement", "refactor", "debug", "explain", "update",   "remove",
    "test",    "review", "create",    "change",   "move",  "rename",  "optimize", "migrate",
    "upgrade", "setup",  "configure", "deploy",   "write", "build",   "run",      "check",
    "find",    "search", "read",      "show",     "list",  "help",    NULL,
};
static const char *const extensions[] = {
    "c",    "h",    "cc",    "cpp",   "hpp", "cs",  "go",  "rs",   "py",  "rb",    "php",
    "java", "kt",   "swift", "scala", "js",  "jsx", "mjs", "ts",   "tsx", "vue",   "svelte",
    "html", "css",  "scss",  "sh",    "sql", "lua", "ex",  "dart", "zig", "proto", "tf",
    "json", "yaml", "yml",   "toml",  "xml", "md",  "txt", NULL,
};
static const char *const path_starts[] = {
    "./", "../", "~/", "src/", "lib/", "app/", "test/", "tests/", "docs/", "cmd/", "pkg/", NULL,
};
static const char *const behaviour_words[] = {
    "expected",    "actual",   "should",  "want",   "instead",     "currently",   "rather",
    "supposed to", "esperado", "debería", "quiero", "en lugar de", "actualmente", "期望",
    "预期",        "实际",     "应该",    "希望",   "而不是",      "目前",        NULL,
};
static const char *const error_words[] = {
    "error", "errors", "exception", "fail",      "fails",    "failed", "failing", "failure",
    "panic", "crash",  "crashes",   "traceback", "segfault", "enoent", "eacces",  "econnrefused",
    "falla", "fallo",  "错误",      "报错",      "失败",     NULL,
};
static const char *const trace_marks[] = {
    "Traceback (most recent call last)", "panicked at ", "[running]:", "\n#0 ", NULL,
};

/* Takes the next run of characters of `set` off `*rest`. */
static bool next_run(struct str *rest, const char *set, struct str *run)
{
    for (; rest->len > 0; *rest = str_skip(*rest, 1)) {
        *run = str_head(*rest, str_leading(*rest, set));
        if (run->len > 0) {
            *rest = str_skip(*rest, run->len);
            return true;
        }
    }
    return false;
}

/* Takes the text up to the next `mark`, and the mark, off `*rest`. */
static bool take_until(struct str *rest, const char *mark, struct str *before)
{
    struct str after;
    if (!str_after(*rest, mark, &after))
        return false;
    *before = str_head(*rest, rest->len - after.len - strlen(mark));
    *rest = after;
    return true;
}

static bool has_number_after(struct str text, const char *mark)
{
    while (str_after(text, mark, &text)) {
        if (str_leading(text, DIGITS) > 0)
            return true;
    }
    return false;
}

static size_t count_terms(struct str lower, const char *const terms[])
{
    size_t count = 0;
    for (; *terms; terms++)
        count += words_hold_term(lower, str_of(*terms));
    return count;
}

static bool is_path(struct str word)
{
    size_t stem = word.len, slashes = 0;
    while (stem > 0 && word.ptr[stem - 1] != '.')
        stem--;
    for (size_t i = 0; i < word.len; i++)
        slashes += word.ptr[i] == '/';
    if (str_leading(word, DIGITS "./-") == word.len)
        return false;
    /* One slash may be "and/or", or a command such as /clear. */
    return (stem > 1 && str_is_any(str_skip(word, stem), extensions)) || slashes > 1 ||
           str_starts_any(word, path_starts) || str_ends(word, "/");
}

/* snake_case or camelCase. */
static bool is_code_like(struct str name)
{
    for (size_t i = 1; i < name.len; i++) {
        unsigned char before = (unsigned char)name.ptr[i - 1], letter = (unsigned char)name.ptr[i];
        if ((before == '_' && isalpha(letter)) || (islower(before) && isupper(letter)))
            return true;
    }
    return false;
}

/* TypeError, or a compiler's code: E0382, TS2345. */
static bool is_error_name(struct str name)
{
    static const char *const prefixes[] = {"E", "TS", "CS", "C", NULL};
    size_t letters = str_leading(name, LETTERS),
           digits = str_leading(str_skip(name, letters), DIGITS);
    return str_ends(name, "Error") || str_ends(name, "Exception") ||
           (digits >= 3 && str_is_any(str_head(name, letters), prefixes));
}

static void read_names(struct wording *wording, struct str text)
{
    struct map paths = {0}, identifiers = {0};
    for (struct str word; next_run(&text, LETTERS DIGITS "_./~-", &word);) {
        while (str_ends(word, "."))
            word.len--;
        if (str_starts(word, "//"))
            continue; /* of a web address */
        if (is_path(word)) {
            map_put(&paths, word, wording);
            wording->names_line |= has_number_after(str_head(text, 2), ":");
            continue;
        }
        for (struct str name; next_run(&word, LETTERS DIGITS "_", &name);) {
            bool is_called = word.len == 0 && str_starts(text, "(") && !str_starts(text, "(s)");
            if (is_code_like(name) || is_called)
                map_put(&identifiers, name, wording);
            wording->names_error |= is_error_name(name);
        }
    }
    wording->paths = paths.count;
    wording->identifiers = identifiers.count;
    map_release(&paths, NULL);
    map_release(&identifiers, NULL);
}

static size_t count_enclosed(struct str text, const char *open, const char *close, size_t min_chars)
{
    size_t count = 0;
    for (struct str inside; str_after(text, open, &text) && take_until(&text, close, &inside);)
        count += text_count(inside) >= min_chars;
    return count;
}

static void read_prose(struct wording *wording, struct str prose)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {" '", "'"}, {"“", "”"}, {"«", "»"}};
    wording->code_spans += count_enclosed(prose, "`", "`", 1);
    for (size_t i = 0; i < COUNT_OF(quotes); i++)
        wording->has_quotation |=
            count_enclosed(prose, quotes[i][0], quotes[i][1], QUOTATION_MIN_CHARS) > 0;
}

/* A fence that is never closed runs to the end. */
static void read_fences(struct wording *wording, struct str text)
{
    for (struct str prose, code; take_until(&text, FENCE, &prose);) {
        read_prose(wording, prose);
        if (!take_until(&text, FENCE, &code)) {
            code = text;
            text = STR_EMPTY;
        }
        wording->has_fence = true;
        wording->fenced_length += text_count(code);
    }
    read_prose(wording, text);
}

static bool has_stack_trace(struct str text)
{
    for (const char *const *mark = trace_marks; *mark; mark++) {
        if (str_contains(text, *mark))
            return true;
    }
    for (struct str line; str_split(&text, '\n', &line);) {
        struct str frame = str_skip(line, str_leading(line, " \t"));
        if ((frame.len < line.len && str_starts(frame, "at ") && has_number_after(frame, ":")) ||
            (str_starts(frame, "File \"") && has_number_after(frame, ", line ")))
            return true;
    }
    return false;
}

static bool names_line(struct str lower)
{
    static const char *const marks[] = {" line ", "\nline ", "(line ", " lines ", "línea ", "#l"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (has_number_after(lower, marks[i]))
            return true;
    }
    for (struct str rest = lower; str_after(rest, "第", &rest);) {
        size_t number = str_leading(rest, DIGITS " ");
        if (number > 0 && str_starts(str_skip(rest, number), "行"))
            return true;
    }
    return has_number_after(str_head(lower, sizeof("line ")), "line ");
}

static const char *verb_of(struct str lower)
{
    for (int count = 0; count < OPENING_WORDS; count++) {
        lower = str_trim(lower);
        struct str word = str_head(lower, 0), letters;
        while (word.len < lower.len && !isspace((unsigned char)lower.ptr[word.len]))
            word.len++;
        lower = str_skip(lower, word.len);
        /* Punctuation may surround a verb, but test.py is none. */
        if (!next_run(&word, LETTERS, &letters) || str_leading(word, ".,:;!?*\"')") < word.len)
            continue;
        for (const char *const *verb = verbs; *verb; verb++) {
            if (str_is(letters, *verb))
                return *verb;
        }
    }
    return PROMPT_NO_VERB;
}

struct wording wording_of(struct str text)
{
    struct buf folded = BUF_INIT;
    words_add_lower(&folded, text);
    struct str lower = buf_str(&folded);
    struct wording wording = {
        .length = text_count(text),
        .behaviour_words = count_terms(lower, behaviour_words),
        .names_error = count_terms(lower, error_words) > 0 || has_number_after(lower, "http ") ||
                       has_number_after(lower, "exit code "),
        .names_line = names_line(lower),
        .has_stack_trace = has_stack_trace(text),
        .verb = verb_of(lower),
    };
    read_names(&wording, text);
    read_fences(&wording, text);
    buf_release(&folded);
    return wording;
}
