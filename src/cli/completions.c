/* `tma1 completions`: a script for each shell, from the table of commands. */
#include "tma1/base/shell.h"
#include "tma1/cli/command.h"

#include <string.h>

/* What a flag's value or an operand is, going by what help calls it. */
enum takes {
    TAKES_TEXT,
    TAKES_FILE,
    TAKES_FOLDER,
};

static enum takes takes_of(const char *label)
{
    struct str text = str_of(label);
    if (str_is(text, "DIR"))
        return TAKES_FOLDER;
    bool is_path =
        str_contains(text, "FILE") || str_contains(text, "PATH") || str_contains(text, "FOLDER");
    return is_path ? TAKES_FILE : TAKES_TEXT;
}

static const char *all_names(struct arena *arena)
{
    const char *names = commands[0]->name;
    for (const struct command *const *command = commands + 1; *command; command++)
        names = arena_printf(arena, "%s %s", names, (*command)->name).ptr;
    return names;
}

/* The words that may come first, with spaces between: "list show" for "[list | show ID]". */
static const char *first_words(struct arena *arena, const struct command *command)
{
    if (command == &help_command)
        return all_names(arena);
    const char *words = command->actions ? command->actions : "";
    for (struct str rest = str_of(command->operand), choice, word;
         str_split(&rest, '|', &choice);) {
        choice = str_trim(str_skip(choice, str_starts(choice, "[")));
        if (!str_split(&choice, ' ', &word) || word.len == 0 || word.ptr[0] < 'a')
            continue;
        word.len -= str_ends(word, "]");
        words = arena_printf(arena, "%s%s%.*s", words, *words ? " " : "", STR_ARG(word)).ptr;
    }
    return words;
}

static bool takes_files(const struct command *command)
{
    return command->operands == OPERANDS_PROGRAM || takes_of(command->operand) != TAKES_TEXT;
}

static void add_bash_flags(struct buf *out, const struct command *command)
{
    static const char *const lists[] = {
        [TAKES_TEXT] = "valued", [TAKES_FILE] = "files", [TAKES_FOLDER] = "files"};
    for (const struct flag *flag = command->flags; flag->name; flag++)
        buf_printf(out, "        %s+=' --%s '\n",
                   flag->value ? lists[takes_of(flag->value)] : "switches", flag->name);
}

/* It needs neither the bash-completion package nor more than the bash 3.2 of macOS. An empty
 * answer falls back on files, unless compopt, from bash 4, switches that off. */
static void add_bash(struct buf *out, struct arena *arena)
{
    buf_printf(out,
               "_tma1() {\n"
               "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
               "    local switches=--help valued='' files='' words='' paths=''\n"
               "    case $COMP_CWORD:${COMP_WORDS[1]} in\n"
               "    1:*) words='%s' switches='--help --version' ;;\n",
               all_names(arena));
    for (const struct command *const *command = commands; *command; command++) {
        buf_printf(out, "    *:%s)\n        words='%s' paths=%s\n", (*command)->name,
                   first_words(arena, *command), takes_files(*command) ? "yes" : "''");
        add_bash_flags(out, *command);
        buf_add_cstr(out, "        ;;\n");
    }
    buf_add_cstr(out,
                 "    esac\n"
                 "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                 "    COMPREPLY=()\n"
                 "    if [[ $files == *\" $before \"* ]]; then\n"
                 "        return\n"
                 "    elif [[ $valued == *\" $before \"* ]]; then\n"
                 "        paths=''\n"
                 "    elif [[ $word == -* ]]; then\n"
                 "        COMPREPLY=($(compgen -W \"$switches $valued $files\" -- \"$word\"))\n"
                 "    elif ((COMP_CWORD <= 2)); then\n"
                 "        COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
                 "    fi\n"
                 "    [[ $paths ]] || compopt +o default 2>/dev/null\n"
                 "    return 0\n"
                 "}\n"
                 "complete -o default -F _tma1 tma1 tma1-server\n");
}

/* A copy with a backslash before each of the `special` characters. */
static const char *escaped(struct arena *arena, const char *text, const char *special)
{
    char *copy = arena_alloc(arena, 2 * strlen(text) + 1), *end = copy;
    for (; *text; text++) {
        if (strchr(special, *text))
            *end++ = '\\';
        *end++ = *text;
    }
    *end = '\0';
    return copy;
}

static void add_zsh_flag(struct buf *out, struct arena *arena, const struct flag *flag)
{
    static const char *const actions[] = {
        [TAKES_TEXT] = " ", [TAKES_FILE] = "_files", [TAKES_FOLDER] = "_files -/"};
    const char *help = escaped(arena, flag->help, "\\[]:");
    struct str spec = flag->value ? arena_printf(arena, "--%s=[%s]:%s:%s", flag->name, help,
                                                 escaped(arena, flag->value, "\\:"),
                                                 actions[takes_of(flag->value)])
                                  : arena_printf(arena, "--%s[%s]", flag->name, help);
    buf_printf(out, " \\\n            %s", shell_quote(arena, spec.ptr));
}

static void add_zsh(struct buf *out, struct arena *arena)
{
    buf_add_cstr(out, "#compdef tma1 tma1-server\n_tma1() {\n    local -a names=(\n");
    for (const struct command *const *command = commands; *command; command++) {
        struct str entry = arena_printf(arena, "%s:%s", (*command)->name, (*command)->summary);
        buf_printf(out, "        %s\n", shell_quote(arena, entry.ptr));
    }
    buf_add_cstr(out, "    )\n"
                      "    if ((CURRENT == 2)); then\n"
                      "        _describe command names\n"
                      "        return\n"
                      "    fi\n"
                      "    shift words\n"
                      "    ((CURRENT--))\n"
                      "    case $words[1] in\n");
    for (const struct command *const *command = commands; *command; command++) {
        buf_printf(out, "    %s)\n        _arguments '--help[Describe this command]'",
                   (*command)->name);
        for (const struct flag *flag = (*command)->flags; flag->name; flag++)
            add_zsh_flag(out, arena, flag);
        const char *words = first_words(arena, *command);
        if (*words)
            buf_printf(out, " \\\n            '1:action:(%s)'", words);
        if ((*command)->operands == OPERANDS_PROGRAM)
            buf_add_cstr(out, " \\\n            '*::command:_normal'");
        else if ((*command)->operand)
            buf_printf(out, " \\\n            '*:argument:%s'",
                       takes_files(*command) ? "_files" : " ");
        buf_add_cstr(out, "\n        ;;\n");
    }
    buf_add_cstr(out, "    esac\n"
                      "}\n"
                      "# Loaded from fpath, or else sourced.\n"
                      "if [[ $funcstack[1] == _tma1 ]]; then\n"
                      "    _tma1 \"$@\"\n"
                      "else\n"
                      "    compdef _tma1 tma1 tma1-server\n"
                      "fi\n");
}

static void add_fish_command(struct buf *out, struct arena *arena, const struct command *command)
{
    static const char *const values[] = {[TAKES_TEXT] = " -x",
                                         [TAKES_FILE] = " -r -F",
                                         [TAKES_FOLDER] = " -x -a '(__fish_complete_directories)'"};
    const char *start =
        arena_printf(arena, "complete -c tma1 -n '__tma1_in %s'", command->name).ptr;
    buf_printf(out, "complete -c tma1 -n '__tma1_at 1' -a %s -d '%s'\n", command->name,
               escaped(arena, command->summary, "\\'"));
    const char *words = first_words(arena, command);
    if (*words)
        buf_printf(out, "complete -c tma1 -n '__tma1_in %s; and __tma1_at 2' -a '%s'\n",
                   command->name, words);
    if (takes_files(command))
        buf_printf(out, "%s -F\n", start);
    for (const struct flag *flag = command->flags; flag->name; flag++)
        buf_printf(out, "%s -l %s%s -d '%s'\n", start, flag->name,
                   flag->value ? values[takes_of(flag->value)] : "",
                   escaped(arena, flag->help, "\\'"));
}

static void add_fish(struct buf *out, struct arena *arena)
{
    buf_add_cstr(out, "function __tma1_at\n"
                      "    test (count (commandline -opc)) -eq $argv[1]\n"
                      "end\n"
                      "function __tma1_in\n"
                      "    set -l words (commandline -opc)\n"
                      "    test \"$words[2]\" = $argv[1]\n"
                      "end\n"
                      "complete -c tma1-server -w tma1\n"
                      "complete -c tma1 -f\n"
                      "complete -c tma1 -l help -d 'Describe this command'\n");
    for (const struct command *const *command = commands; *command; command++)
        add_fish_command(out, arena, *command);
}

static int run_completions(const struct invocation *invocation, struct error *err)
{
    static const struct {
        const char *name;
        void (*add)(struct buf *out, struct arena *arena);
    } shells[] = {{"bash", add_bash}, {"zsh", add_zsh}, {"fish", add_fish}};
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        if (!str_is(str_of(invocation->operands[0]), shells[i].name))
            continue;
        struct buf script = BUF_INIT;
        struct arena arena = {0};
        shells[i].add(&script, &arena);
        int rc = command_print(buf_str(&script), err);
        arena_release(&arena);
        buf_release(&script);
        return rc;
    }
    return error_set(err, "name the shell: bash, zsh or fish");
}

const struct command completions_command = {
    .name = "completions",
    .operand = "bash | zsh | fish",
    .summary = "Print a shell's completions for tma1",
    .details = "Load them from the shell's start-up file:\n"
               "  bash, zsh  eval \"$(tma1 completions bash)\", or zsh after compinit\n"
               "  fish       tma1 completions fish | source",
    .run = run_completions,
};
