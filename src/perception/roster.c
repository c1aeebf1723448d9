#include "roster.h"

#include "tma1/base/fs.h"

void roster_release(struct roster *roster)
{
    while (roster->count > 0)
        working_set_free(roster->sets[--roster->count]);
}

static bool is_of(const struct working_set *set, struct str agent_source)
{
    return agent_source.len == 0 || str_equal(set->agent_source, agent_source);
}

struct working_set *roster_find(const struct roster *roster, struct str agent_source, struct str id)
{
    for (size_t i = roster->count; i-- > 0;) {
        if (str_equal(roster->sets[i]->id, id) && is_of(roster->sets[i], agent_source))
            return roster->sets[i];
    }
    return NULL;
}

static moment used_at(const struct working_set *set)
{
    return later_of(set->last_at, MOMENT_OF(set->asked_ms));
}

static void make_room(struct roster *roster, int64_t now_ms)
{
    while (roster->count > 0) {
        size_t least = 0;
        for (size_t i = 1; i < roster->count; i++) {
            if (used_at(roster->sets[i]) < used_at(roster->sets[least]))
                least = i;
        }
        if (roster->count < ROSTER_MAX &&
            used_at(roster->sets[least]) >= MOMENT_OF(now_ms - NEWS_SPAN_MS))
            return;
        working_set_free(roster->sets[least]);
        roster->sets[least] = roster->sets[--roster->count];
    }
}

struct working_set *roster_get(struct roster *roster, struct str agent_source, struct str id,
                               int64_t now_ms)
{
    struct working_set *set = roster_find(roster, agent_source, id);
    if (!set) {
        make_room(roster, now_ms);
        set = working_set_new(agent_source, id);
        roster->sets[roster->count++] = set;
    }
    set->asked_ms = now_ms;
    return set;
}

void roster_remove(struct roster *roster, struct str id)
{
    for (size_t i = roster->count; i-- > 0;) {
        if (!str_equal(roster->sets[i]->id, id))
            continue;
        working_set_free(roster->sets[i]);
        roster->sets[i] = roster->sets[--roster->count];
    }
}

struct working_set *roster_latest(const struct roster *roster, const struct roster_wish *wish,
                                  int64_t now_ms)
{
    struct working_set *in_folder = NULL, *in_tree = NULL;
    for (size_t i = 0; i < roster->count; i++) {
        struct working_set *set = roster->sets[i];
        bool has_worked = set->tool_calls > 0 || set->state == SESSION_RUNNING;
        if (set == wish->other_than || !is_of(set, wish->agent_source) || !has_worked ||
            set->last_at < MOMENT_OF(now_ms - NEWS_SPAN_MS))
            continue;
        if (str_equal(buf_str(&set->cwd), wish->folder) &&
            (!in_folder || set->last_at > in_folder->last_at))
            in_folder = set;
        if (path_within(buf_str(&set->cwd), wish->tree) &&
            (!in_tree || set->last_at > in_tree->last_at))
            in_tree = set;
    }
    return in_folder ? in_folder : in_tree;
}
