#include "head.h"

#include "moment.h"

#include <string.h>

void head_look(struct known_head *known, struct checkout *checkout, struct look *look)
{
    const struct head *old = &known->head;
    struct head head;
    int64_t started_us = moment_now();
    checkout_add_folders(checkout, &look->git_folders);
    if (!checkout_read_head(checkout, &head))
        return;
    bool has_switched = known->read_us > 0 && strcmp(head.branch, old->branch) != 0;
    bool has_moved = known->read_us > 0 && head.sha[0] && strcmp(head.sha, old->sha) != 0;
    struct interval when = {look->git_noticed_us, look->git_noticed_us};
    if (look->git_noticed_us == 0)
        when = interval_of_stamp(checkout_moved_us(checkout), known->read_us);
    struct change_seen change = {.git_sha = str_of(head.sha)};
    if (has_switched) {
        change.type = CHANGE_GIT_BRANCH_SWITCH;
        change.git_message =
            arena_printf(&look->arena, "branch: %s → %s", old->branch, head.branch);
        look_report(look, change, when);
    }
    if (has_moved && (!has_switched || checkout_just_committed(checkout))) {
        change.type = CHANGE_GIT_COMMIT;
        change.git_message = str_of(head.subject);
        look_report(look, change, when);
    }
    known->head = head;
    known->read_us = started_us;
}
