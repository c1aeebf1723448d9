#include "tma1/perception/shell.h"

#include "tma1/base/buf.h"
#include "tma1/base/fs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static size_t word_length(struct str text)
{
    char quote = 0;
    size_t depth = 0; /* of $( ) */
    size_t at = 0;
    for (; at < text.len; at++) {
        char c = text.ptr[at];
        if (c == '\\' && quote != '\'')
            at++;
        else if (quote)
            quote = (char)(c == quote ? 0 : quote);
        else if (char_is_any(c, "'\"`"))
            quote = c;
        else if (c == '(' && (depth > 0 || (at > 0 && text.ptr[at - 1] == '$')))
            depth++;
        else if (c == ')' && depth > 0)
            depth--;
        else if (depth == 0 && char_is_any(c, " \t\r\n;&|<>()"))
            break;
    }
    return at < text.len ? at : text.len;
}

static bool take(struct shell_line *line, const char *prefix)
{
    bool is_there = str_starts(line->rest, prefix);
    if (is_there)
        line->rest = str_skip(line->rest, strlen(prefix));
    return is_there;
}

static void skip_blanks(struct shell_line *line)
{
    while (take(line, " ") || take(line, "\t") || take(line, "\r") || take(line, "\\\n"))
        continue;
}

static struct str take_word(struct shell_line *line)
{
    skip_blanks(line);
    struct str word = str_head(line->rest, word_length(line->rest));
    line->rest = str_skip(line->rest, word.len);
    return word;
}

static bool skip_redirection(struct shell_line *line)
{
    struct str rest = line->rest;
    rest = str_skip(rest, isdigit((unsigned char)rest.ptr[0]) || rest.ptr[0] == '&');
    if (!str_starts(rest, "<") && !str_starts(rest, ">"))
        return false;
    bool is_heredoc = str_starts(rest, "<<") && !str_starts(rest, "<<<");
    while (rest.len > 0 && char_is_any(rest.ptr[0], is_heredoc ? "<-" : "<>&"))
        rest = str_skip(rest, 1);
    line->rest = rest;
    struct str target = take_word(line);
    if (is_heredoc)
        line->heredoc_end = shell_unquoted(target);
    return true;
}

static void skip_heredoc(struct shell_line *line)
{
    struct str text;
    while (line->heredoc_end.len > 0 && str_split(&line->rest, '\n', &text)) {
        if (str_equal(str_trim(text), line->heredoc_end))
            break;
    }
    line->heredoc_end = STR_EMPTY;
}

/* Returns false when no operator stands here. */
static bool take_joint(struct shell_line *line, enum shell_joint *joint)
{
    struct str comment;
    *joint = JOINT_OTHER;
    if (take(line, "&&")) {
        *joint = JOINT_AND;
    } else if (take(line, "||") || take(line, ";")) {
        return true;
    } else if (take(line, "|&") || take(line, "|")) {
        *joint = JOINT_PIPE;
    } else if (take(line, "&")) {
        *joint = JOINT_BACKGROUND;
    } else if (char_is_any(line->rest.ptr[0], "#\n")) {
        str_split(&line->rest, '\n', &comment);
        skip_heredoc(line);
    } else {
        return false;
    }
    return true;
}

static bool take_bracket(struct shell_line *line, size_t *closed)
{
    if (take(line, ")")) {
        *closed += *closed < line->depth;
        return true;
    }
    if (!take(line, "("))
        return false;
    if (line->depth < SUBSHELLS_MAX)
        line->outer_directories[line->depth++] = line->directory;
    return true;
}

/* Returns how many subshells end with the command. */
static size_t take_words(struct shell_line *line, struct simple_command *command)
{
    size_t closed = 0;
    command->count = 0;
    command->joint = JOINT_END;
    for (skip_blanks(line); line->rest.len > 0; skip_blanks(line)) {
        if (take_bracket(line, &closed) || skip_redirection(line))
            continue;
        if (take_joint(line, &command->joint))
            break;
        command->joint = JOINT_END;
        struct str word = take_word(line);
        if (command->count < SHELL_WORDS_MAX)
            command->words[command->count++] = word;
    }
    if (command->joint == JOINT_OTHER && str_trim(line->rest).len == 0)
        command->joint = JOINT_END;
    return closed;
}

static bool is_assignment(struct str word)
{
    size_t len = 0;
    while (len < word.len && (isalnum((unsigned char)word.ptr[len]) || word.ptr[len] == '_'))
        len++;
    return len > 0 && str_starts(str_skip(word, len), "=");
}

/* The index of the first word from `at` on that is no flag, flag's value or number. */
static size_t skip_wrapper_flags(const struct str words[], size_t count, size_t at)
{
    static const char *const with_value[] = {
        "--with",     "--extra", "--group",    "--python",       "--project", "--package", "--from",
        "--env-file", "--tag",   "--debounce", "--filter-regex", "-u",        "-s",        NULL};
    while (at < count && char_is_any(words[at].ptr[0], "-0123456789"))
        at += str_is_any(words[at], with_value) ? 2 : 1;
    return at < count ? at : count;
}

/* How many of the leading words only run the rest. */
static size_t wrapper_length(const struct str words[], size_t count)
{
    static const char *const alone[] = {
        "env",  "time", "timeout", "gtimeout", "nice",     "sudo",      "nohup",
        "exec", "npx",  "bunx",    "uvx",      "xvfb-run", "cross-env", "stdbuf",
        "if",   "then", "else",    "do",       "!",        "{",         NULL};
    static const char *const with_run[] = {"uv",    "poetry", "pipenv",   "pdm",
                                           "hatch", "rye",    "coverage", NULL};
    static const char *const with_exec[] = {"bundle", "mise", "npm", "pnpm", "yarn", NULL};
    if (is_assignment(words[0]))
        return 1;
    struct str name = path_base(words[0]);
    struct str verb = count > 1 ? words[1] : STR_EMPTY;
    if (str_is_any(name, alone))
        return skip_wrapper_flags(words, count, 1);
    bool wraps = (str_is_any(name, with_run) && str_is(verb, "run")) ||
                 (str_is_any(name, with_exec) && str_is(verb, "exec")) ||
                 (str_is(name, "tma1") && str_is(verb, "build"));
    return wraps ? skip_wrapper_flags(words, count, 2) : 0;
}

static void drop_wrappers(struct simple_command *command)
{
    size_t len;
    while (command->count > 0 && (len = wrapper_length(command->words, command->count)) > 0) {
        command->count -= len;
        memmove(command->words, command->words + len, command->count * sizeof(struct str));
    }
}

static bool is_in_home(struct str path)
{
    static const char *const homes[] = {"~", "$HOME", "${HOME}", NULL};
    struct str first;
    return str_split(&path, '/', &first) && str_is_any(first, homes);
}

/* Returns false for any other command. Where a variable or a command names the folder, the best
 * guess is the one it is in already. */
static bool change_directory(struct shell_line *line, const struct simple_command *command)
{
    if (command->count < 2 ||
        (!str_is(command->words[0], "cd") && !str_is(command->words[0], "pushd")))
        return false;
    struct str path = shell_unquoted(command->words[command->count - 1]);
    if (path.len > 0 && (is_in_home(path) || !char_is_any(path.ptr[0], "$`\"-")))
        line->directory = shell_resolve(line->arena, line->directory, path);
    return true;
}

bool shell_next(struct shell_line *line, struct simple_command *command)
{
    while (line->rest.len > 0) {
        size_t closed = take_words(line, command);
        command->is_piped_into = line->last_joint == JOINT_PIPE;
        if (command->count > 0)
            line->last_joint = command->joint;
        drop_wrappers(command);
        command->directory = line->directory;
        bool is_cd = change_directory(line, command);
        if (closed > 0) {
            line->depth -= closed;
            line->directory = line->outer_directories[line->depth];
        }
        if (!is_cd && command->count > 0)
            return true;
    }
    return false;
}

struct str shell_unquoted(struct str word)
{
    bool is_quoted =
        word.len >= 2 && char_is_any(word.ptr[0], "'\"") && word.ptr[word.len - 1] == word.ptr[0];
    return is_quoted ? (struct str){word.ptr + 1, word.len - 2} : word;
}

static void follow(struct buf *out, struct str path)
{
    struct str part;
    while (str_split(&path, '/', &part)) {
        if (str_is(part, "..") && out->len > 0)
            buf_set_len(out, out->len - path_base(buf_str(out)).len - 1);
        else if (part.len > 0 && !str_is(part, ".") && !str_is(part, ".."))
            buf_printf(out, "/%.*s", STR_ARG(part));
    }
}

struct str shell_resolve(struct arena *arena, struct str directory, struct str path)
{
    struct buf out = BUF_INIT;
    if (is_in_home(path)) {
        str_split(&path, '/', &directory);
        follow(&out, str_of(getenv("HOME")));
    } else if (!str_starts(path, "/")) {
        follow(&out, directory);
    }
    follow(&out, path);
    struct str resolved = arena_copy(arena, str_or(buf_str(&out), STR("/")));
    buf_release(&out);
    return resolved;
}

static bool prints_files(const struct simple_command *command)
{
    static const char *const printers[] = {"cat", "nl", "head", "tail", "bat", "less", NULL};
    return str_is_any(command->words[0], printers) ||
           (str_is(command->words[0], "sed") && command->count > 3 &&
            str_is(command->words[1], "-n"));
}

void shell_find_reads(struct arena *arena, struct str text, struct str directory,
                      void (*found)(struct str path, void *arg), void *arg)
{
    struct shell_line line = {text, directory, arena};
    struct simple_command command;
    while (shell_next(&line, &command)) {
        if (command.is_piped_into || !prints_files(&command))
            continue;
        size_t first = str_is(command.words[0], "sed") ? 3 : 1; /* after -n and its script */
        for (size_t i = first; i < command.count; i++) {
            struct str word = shell_unquoted(command.words[i]);
            int64_t number;
            bool is_path = word.len > 0 && (is_in_home(word) || !char_is_any(word.ptr[0], "-$~"));
            if (is_path && !str_to_int(word, &number))
                found(shell_resolve(arena, command.directory, word), arg);
        }
    }
}
