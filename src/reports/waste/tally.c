#include "tally.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <stdlib.h>

#define SUBJECT_MAX_BYTES 300

struct gathering {
    struct tally *tally;
    const struct tally_session *session;
};

static void release_finding(void *finding)
{
    free(((struct finding *)finding)->cases);
}

void tally_release(struct tally *tally)
{
    map_release(&tally->findings, release_finding);
    map_release(&tally->growths, NULL);
    arena_release(&tally->arena);
}

void tally_sum(int64_t *sum, int64_t part)
{
    if (__builtin_add_overflow(*sum, part, sum))
        *sum = INT64_MAX;
}

void waste_claim_add(struct waste_claim *sum, const struct waste_claim *part)
{
    tally_sum(&sum->calls, part->calls);
    tally_sum(&sum->unpriced_calls, part->unpriced_calls);
    tally_sum(&sum->tokens, part->tokens);
    tally_sum(&sum->cost, part->cost);
    tally_sum(&sum->cached_cost, part->cached_cost);
}

static void add_paths(struct buf *out, struct str files, struct str root)
{
    struct span list = {0}, file;
    struct buf path = BUF_INIT;
    (void)span_parse(files, &list, NULL);
    for (struct span_cursor at = span_elements(list); span_next_element(&at, &file);) {
        buf_clear(&path);
        span_add_text(&path, file, SIZE_MAX);
        bool is_within =
            root.len > 1 && path.len > root.len + 1 && path_within(buf_str(&path), root);
        buf_add_cstr(out, out->len > 0 ? ", " : "");
        buf_add_str(out, str_skip(buf_str(&path), is_within ? root.len + 1 : 0));
    }
    buf_release(&path);
}

/* A file is one subject, whichever command read it. A loop is of its command. */
static void add_subject(struct buf *out, const struct waste_case *found, struct str root)
{
    const struct audit_tool *tool = found->tool;
    if (tool->command.len > 0 && (tool->files.len == 0 || found->kind != WASTE_REPEATED_READ))
        buf_add_str(out, str_trim(tool->command));
    else
        add_paths(out, tool->files, root);
}

static struct str shortened(struct arena *arena, struct str text)
{
    struct str head = text_cut(text, SUBJECT_MAX_BYTES);
    return arena_printf(arena, "%.*s%s", STR_ARG(head), head.len < text.len ? "…" : "");
}

static struct finding *finding_of(struct tally *tally, const struct waste_case *found,
                                  const struct tally_session *session)
{
    struct buf subject = BUF_INIT, key = BUF_INIT;
    struct str agent = found->call ? session->agent : STR_EMPTY;
    struct str root = found->tool ? session->project_root : STR_EMPTY;
    struct str tool = found->tool ? found->tool->name : STR_EMPTY;
    if (found->tool)
        add_subject(&subject, found, root);
    buf_printf(&key, "%d\n%.*s\n%.*s\n%.*s\n%s", (int)found->kind, STR_ARG(agent), STR_ARG(tool),
               STR_ARG(root), buf_cstr(&subject));
    struct finding *finding = map_get(&tally->findings, buf_str(&key));
    if (!finding) {
        finding = arena_alloc(&tally->arena, sizeof(*finding));
        *finding = (struct finding){
            .kind = found->kind,
            .key = arena_copy(&tally->arena, buf_str(&key)),
            .agent = agent,
            .tool = arena_copy(&tally->arena, tool),
            .subject = shortened(&tally->arena, buf_str(&subject)),
            .project_root = root,
        };
        map_put(&tally->findings, finding->key, finding);
    }
    buf_release(&subject);
    buf_release(&key);
    return finding;
}

static void add_case(const struct waste_case *found, void *arg)
{
    const struct gathering *gathering = arg;
    struct tally *tally = gathering->tally;
    struct finding *finding = finding_of(tally, found, gathering->session);
    struct tally_case kept = {.session = gathering->session, .found = *found};
    if (found->call)
        kept.model = arena_copy(&tally->arena, found->call->billable.model);
    if (found->tool)
        kept.step = arena_copy(&tally->arena, found->tool->id);
    kept.found.call = NULL;
    kept.found.tool = NULL;
    finding->cases =
        xgrow(finding->cases, &finding->case_capacity, finding->case_count + 1, sizeof(kept));
    finding->cases[finding->case_count++] = kept;
    waste_claim_add(&finding->claim, &found->claim);
}

void tally_add(struct tally *tally, const struct tally_session *session, struct audit *audit)
{
    struct gathering gathering = {tally, session};
    audit_find(audit, add_case, &gathering);
    tally_add_growth(tally, audit);
}
