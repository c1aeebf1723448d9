#include "briefing.h"

#include "../events.h"
#include "../projects.h"
#include "../work/brief.h"
#include "matching.h"

#include "tma1/perception/quote.h"

#include <string.h>

#define CONSTRAINTS_IN_FULL 4
#define CONVENTIONS_SHOWN 4
#define FINDINGS_SHOWN 3
#define TASKS_SHOWN 3
#define PLANS_MAX 30
#define STAGES_MAX 100
/* No more entries can fit than the room divided by these. */
#define SHORT_NAME_BYTES 16
#define SHORT_LINE_BYTES 40

static struct entry *new_entries(struct corpus *corpus, size_t count)
{
    return arena_alloc(corpus->arena, (count + 1) * sizeof(struct entry));
}

/* Favorites are pinned, and shown beside the first `most` of the others. Lines that cannot fit are
 * not made. */
static void list_picks(struct section *section, struct corpus *corpus,
                       const struct briefing *briefing, struct picks picks, size_t most)
{
    section->entries = new_entries(corpus, picks.count);
    section->total = picks.total;
    size_t bytes = 0;
    for (const struct pick *pick = picks.items; pick < picks.items + picks.count; pick++) {
        bool may_be_pinned = pick->is_favorite || str_is(pick->kind, "stage");
        size_t room = may_be_pinned ? briefing->room.cap_bytes : briefing->room.budget_bytes;
        if (bytes > room || (!pick->is_favorite && section->count >= most))
            break;
        section->entries[section->count++] =
            (struct entry){pick_line(corpus, pick, ""), pick->id, pick->is_favorite};
        bytes += section->entries[section->count - 1].text.len;
    }
}

static struct section constraints(struct corpus *corpus, const struct briefing *briefing,
                                  bool by_utility)
{
    struct picks picks = picks_load(corpus, briefing->project, PICK_CONSTRAINTS,
                                    briefing->room.cap_bytes / SHORT_NAME_BYTES, by_utility);
    struct section section = {"constraints, which bind every task:",
                              "equally binding: ",
                              "list what=memories filter={kind:constraint}",
                              new_entries(corpus, picks.count),
                              picks.count,
                              picks.total};
    for (size_t i = 0; i < picks.count; i++) {
        const struct pick *pick = &picks.items[i];
        bool is_name = i >= CONSTRAINTS_IN_FULL;
        struct str text = is_name ? pick_name(corpus, pick) : pick_line(corpus, pick, "");
        section.entries[i] = (struct entry){text, pick->id, .is_pinned = true, .is_name = is_name};
    }
    return section;
}

static struct section stages(struct corpus *corpus, const struct briefing *briefing)
{
    struct section section = {"awaited:", .fetch = "recall kind=stage"};
    list_picks(&section, corpus, briefing,
               picks_load(corpus, briefing->project, PICK_STAGES, STAGES_MAX, false), STAGES_MAX);
    for (size_t i = 0; i < section.count; i++)
        section.entries[i].is_pinned = true;
    return section;
}

static struct section of_memories(struct corpus *corpus, const struct briefing *briefing,
                                  enum pick_group group, bool by_utility)
{
    struct section section = {"conventions:", .fetch = "recall kind=convention"};
    size_t most = CONVENTIONS_SHOWN;
    if (group == PICK_OTHERS) {
        section = (struct section){"memories:", .fetch = "recall query=<words>"};
        most = briefing->room.budget_bytes / SHORT_LINE_BYTES;
    }
    list_picks(&section, corpus, briefing,
               picks_load(corpus, briefing->project, group, most, by_utility), most);
    return section;
}

static struct section of_work(struct corpus *corpus, const char *heading, const char *fetch,
                              struct work_lines lines, bool is_pinned)
{
    struct section section = {
        heading, NULL, fetch, new_entries(corpus, lines.count), lines.count, (size_t)lines.total};
    for (size_t i = 0; i < lines.count; i++)
        section.entries[i] = (struct entry){lines.lines[i], lines.ids[i], is_pinned};
    return section;
}

static size_t less(size_t bytes, size_t taken)
{
    return bytes > taken ? bytes - taken : 0;
}

static const char *footer_of(struct corpus *corpus, const struct briefing *briefing)
{
    struct str session = briefing->visit->session;
    return arena_printf(
               corpus->arena,
               "These are notes of earlier sessions. tma1's tools: read ref=<name> opens "
               "one, recall searches, remember keeps what the next session should know.%s%s\n",
               session.len > 0 ? " session=" : "",
               session.len > 0 ? quote_name(corpus->arena, session) : "")
        .ptr;
}

static void add_sections(struct buf *out, struct corpus *corpus, const struct briefing *briefing,
                         const char *counts, struct section sections[], size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += sections[i].total;
    if (total == 0)
        return;
    struct str header =
        arena_printf(corpus->arena, "knowledge of %s%s\n",
                     quote_name(corpus->arena, project_name(briefing->project)), counts);
    const char *footer = footer_of(corpus, briefing);
    size_t frame = header.len + strlen(footer);
    buf_add_str(out, header);
    layout_add(out, sections, count,
               (struct room){less(briefing->room.budget_bytes, frame),
                             less(briefing->room.cap_bytes, frame)});
    buf_add_cstr(out, footer);

    const struct visit *visit = briefing->visit;
    for (size_t i = 0; briefing->is_logged && i < count; i++) {
        for (const struct entry *entry = sections[i].entries;
             entry < sections[i].entries + sections[i].count; entry++) {
            if (entry->is_shown)
                event_log(corpus,
                          (struct logged){"briefed", visit->session, visit->project, entry->item});
        }
    }
}

enum part_of_briefing {
    CONSTRAINTS,
    STAGES,
    PLANS,
    PLANS_TO_APPROVE,
    CONVENTIONS,
    FINDINGS,
    READY_TASKS,
    INDEX,
    SECTION_COUNT,
};

void briefing_add(struct buf *out, struct corpus *corpus, const struct briefing *briefing)
{
    struct str project = briefing->project;
    bool by_utility = picks_follow_utility(corpus, project);
    struct section sections[SECTION_COUNT] = {
        [CONSTRAINTS] = constraints(corpus, briefing, by_utility),
        [STAGES] = stages(corpus, briefing),
        [PLANS] = of_work(corpus, "plans:", "list what=plans",
                          brief_active_plans(corpus, project, PLANS_MAX), true),
        [PLANS_TO_APPROVE] = of_work(corpus, "plans awaiting approval:", "list what=plans",
                                     brief_awaited_plans(corpus, project, PLANS_MAX), true),
        [CONVENTIONS] = of_memories(corpus, briefing, PICK_CONVENTIONS, by_utility),
        [FINDINGS] = of_work(
            corpus, "from the last sessions:", "list what=findings",
            brief_findings(corpus, project, briefing->visit->session, FINDINGS_SHOWN), false),
        [READY_TASKS] = of_work(corpus, "ready tasks:", "list what=ready",
                                brief_ready_tasks(corpus, project, TASKS_SHOWN), false),
        [INDEX] = of_memories(corpus, briefing, PICK_OTHERS, by_utility),
    };
    size_t others = sections[STAGES].total + sections[CONVENTIONS].total + sections[INDEX].total;
    struct arena *arena = corpus->arena;
    struct str counts =
        arena_printf(arena, ": %s, %zu other %s, %s",
                     phrase_count(arena, (int64_t)sections[CONSTRAINTS].total, "constraint"),
                     others, others == 1 ? "memory" : "memories",
                     phrase_count(arena, (int64_t)sections[READY_TASKS].total, "ready task"));
    add_sections(out, corpus, briefing, counts.ptr, sections, SECTION_COUNT);
}

static bool is_constraint(struct corpus *corpus, const struct pick *pick, const void *arg)
{
    (void)corpus;
    (void)arg;
    return str_is(pick->kind, "constraint");
}

void briefing_add_for_subagent(struct buf *out, struct corpus *corpus,
                               const struct briefing *briefing, struct str prompt)
{
    const struct matching matching = {briefing->project, prompt, is_constraint};
    struct section sections[] = {
        constraints(corpus, briefing, picks_follow_utility(corpus, briefing->project)),
        {"memories about your task:", .fetch = "recall query=<words>"},
    };
    list_picks(&sections[1], corpus, briefing, matching_find(corpus, &matching), MATCHES_MAX);
    add_sections(out, corpus, briefing, "", sections, COUNT_OF(sections));
}
