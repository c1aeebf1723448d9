/* `tma1 brief`, `remember`, `recall` and `memory`. */
#include "verbs.h"

static int run_brief(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {{"", "briefing", .text = "briefing"}, {NULL}};
    return verbs_run(invocation, verbs, err);
}

const struct command brief_command = {
    .name = "brief",
    .summary = "Show what the next session in this project will be told",
    .flags = {SCOPE_FLAGS("only what every project is told, as --project global")},
    .run = run_brief,
};

static int run_remember(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"", "remember", "name", .reads_body = true, .all_is_global = true,
         .says = "Saved the {kind} {name} in {project}."},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command remember_command = {
    .name = "remember",
    .operand = "NAME",
    .summary = "Keep something that later sessions should know",
    .details =
        "The kinds are constraint, convention, runbook, protocol, gotcha, decision, refuted,\n"
        "reference, stage and note. An existing name is rewritten.",
    .flags = {{"kind", "KIND", "what sort of thing it is"},
              {"description", "TEXT", "the one line that briefings show"},
              {"body", "TEXT",
               "the whole, in Markdown (default: stdin, unless that is a terminal)"},
              {"tags", "A,B", "its tags"},
              {"files", "A,B", "files that it speaks of, from the project's root"},
              {"plan", "SLUG", "the plan that a note belongs to"},
              {"supersedes", "NAME", "a memory that is no longer true"},
              SCOPE_FLAGS("it holds in every project, as --project global")},
    .run = run_remember,
};

static int run_recall(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"", "recall", "query", .operand_kind = OPERAND_OPTIONAL, .rows = "hits",
         .row_noun = "matches", .columns = {"name|id", "kind", "description|title"}},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command recall_command = {
    .name = "recall",
    .operand = "WORDS...",
    .operands = OPERANDS_MANY,
    .summary = "Search memories, notes, tasks and handoffs",
    .flags = {{"in", "A,B", "some of memories, notes, tasks, trials and handoffs"},
              {"kind", "KIND", "only memories of this kind"},
              {"limit", "N", "how many to show (default: 10)"},
              KNOWLEDGE_FLAGS},
    .run = run_recall,
};

static int run_memory(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"list", "memories", .rows = "memories",
         .columns = {"name", "project", "kind", "updated", "about|stale|description"}},
        {"notes", "notes", .rows = "notes",
         .columns = {"name", "project", "updated", "title|description"}},
        {"show", "item", "ref"},
        {"verify", "revise", "ref", "{\"verified\":true}", .says = "Marked {name} as still true."},
        {"star", "star", "ref", .says = "Starred {name}."},
        {"unstar", "star", "ref", "{\"favorite\":false}", .says = "Unstarred {name}."},
        {"archive", "archive", "ref",
         .says = "Archived {name}. 'tma1 memory restore {name}' brings it back."},
        {"restore", "unarchive", "ref", .says = "Restored {name}."},
        {"delete", "revise", "ref", "{\"delete\":true}", .says = "Deleted {name}."},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command memory_command = {
    .name = "memory",
    .operand = "[list | notes | ACTION NAME]",
    .actions = "show verify star unstar archive restore delete",
    .operands = OPERANDS_MANY,
    .summary = "List, read and retire memories and notes",
    .details =
        "ACTION is show, verify (it is still true of its files), star, unstar, archive,\n"
        "restore or delete. 'show' gives its lineage, the sessions that it reached, and its\n"
        "file, which you may edit.",
    .flags = {{"kind", "KIND", "only this kind"},
              {"tag", "TAG", "only those with this tag"},
              {"state", "STATE",
               "active (the default), stale, favorite, archived, superseded or all"},
              PAGING_FLAGS,
              KNOWLEDGE_FLAGS},
    .run = run_memory,
};
