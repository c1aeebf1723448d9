/* `tma1 garden` and `knowledge`. */
#include "verbs.h"

static int run_garden(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"list", "proposals", .rows = "proposals",
         .columns = {"id", "project", "action", "summary"}},
        {"run", "garden_now", .rows = "proposals",
         .columns = {"id", "project", "action", "summary"}},
        {"apply", "proposal", "id", "{\"action\":\"apply\"}", .says = "Applied: {summary}"},
        {"dismiss", "proposal", "id", "{\"action\":\"dismiss\"}", .says = "Dismissed: {summary}"},
        {"hide", "proposal", "id", "{\"action\":\"hide\"}", .says = "Hidden: {summary}"},
        {"unhide", "proposal", "id", "{\"action\":\"unhide\"}",
         .says = "No longer hidden: {summary}"},
        {"undo", "proposal", "id", "{\"action\":\"undo\"}", .says = "Undone: {summary}"},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command garden_command = {
    .name = "garden",
    .operand = "[list | run | ACTION ID]",
    .actions = "apply dismiss hide unhide undo",
    .operands = OPERANDS_MANY,
    .summary = "Decide what the gardener proposes to tidy",
    .details =
        "'run' looks now, as the daemon does hourly. ACTION is apply, dismiss (until there is\n"
        "new evidence), hide, unhide or undo.",
    .flags = {{"status", "STATUS", "pending (the default), applied, dismissed, hidden or all"},
              {"kind", "KIND", "only this kind"},
              PAGING_FLAGS,
              KNOWLEDGE_FLAGS},
    .run = run_garden,
};

static int run_knowledge(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"status", "usage"},
        {"sessions", "sessions", .rows = "sessions",
         .columns = {"id", "agent", "state", "last_seen", "tokens_injected", "project"}},
        {"events", "events", .rows = "events",
         .columns = {"when|at", "kind", "session", "name|item", "detail"}},
        {"projects", "projects", .rows = "projects",
         .columns = {"project", "memories", "last_session", "retired", "paths"}},
        {"map", "project_map", "path", .operand_kind = OPERAND_PATH,
         .says = "The folder now belongs to {project}."},
        {"unmap", "project_unmap", "path", .operand_kind = OPERAND_PATH,
         .says = "The folder is no longer mapped to {project}."},
        {"retire", "project_set", "project", "{\"retired\":true}",
         .says = "Retired {project}. 'tma1 knowledge revive {project}' brings it back."},
        {"revive", "project_set", "project", "{\"retired\":false}", .says = "Revived {project}."},
        {"set", "project_set", "project", .says = "Saved the settings of {project}."},
        {"reindex", "index_problems", .fails_if = "total"},
        {"embeddings", "embedding_check", .fails_if = "error"},
        {"reembed", "reembed"},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command knowledge_command = {
    .name = "knowledge",
    .operand = "[ACTION]",
    .actions =
        "status sessions events projects map unmap retire revive set reindex embeddings reembed",
    .operands = OPERANDS_MANY,
    .summary = "See how knowledge is used, and manage its projects and indexes",
    .details = "  status                    what was injected, wanted and missed (the default)\n"
               "  sessions, events          who was told what\n"
               "  projects                  list them\n"
               "  map FOLDER --project NAME, unmap FOLDER\n"
               "  retire NAME, revive NAME  silence a project, or bring it back\n"
               "  set NAME --order ORDER    override TMA1_BRIEFING_ORDER for it\n"
               "  reindex                   read every memory's file again\n"
               "  embeddings, reembed       try the embedding server, or embed all again",
    .flags = {{"days", "N", "the period of 'status' (default: 30)"},
              {"session", "ID", "only this session's events"},
              {"item", "ID", "only this item's events"},
              {"kind", "KIND", "only events of this kind"},
              {"order", "ORDER", "auto, on, off or default"},
              PAGING_FLAGS,
              KNOWLEDGE_FLAGS},
    .run = run_knowledge,
};
