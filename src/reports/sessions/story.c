/* What is done with a story once it is read. */
#include "parts.h"

#include <stdlib.h>

void story_keep_newest(struct story *story)
{
    size_t first =
        story->step_count > STORY_PREVIEW_STEPS ? story->step_count - STORY_PREVIEW_STEPS : 0;
    size_t kept = 0;
    for (size_t i = first; i < story->step_count; i++) {
        if (story->steps[i]->agent_id.len == 0)
            story->steps[kept++] = story->steps[i];
    }
    story->step_count = kept;
}

void story_analyse(struct story *story, const struct prices *prices)
{
    story_divide(story);
    story_count_files(story);
    story_explain_costs(story, prices);
}

void story_release(struct story *story)
{
    free((void *)story->steps);
    free(story->calls);
    free(story->turns.items);
    free(story->threads.items);
    free(story->models.items);
    free(story->files);
    arena_release(&story->arena);
}
