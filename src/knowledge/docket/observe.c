/* Recording. Nothing that is stored has a say in it: a repeat is the very evidence that is wanted.
 */
#include "file.h"
#include "scope.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/knowledge/knowledge.h"
#include "tma1/knowledge/ulid.h"

#include <errno.h>

static struct str implied_ref(const struct docket_call *call)
{
    const struct arguments *arguments = call->arguments;
    struct str project = docket_word(arguments, "project");
    struct str folder = str_or(argument_text(arguments, "cwd"), call->cwd);
    struct str here = docket_repository(arguments->arena, folder);
    if (project.len == 0 || str_equal(project, path_base(here)))
        return here;
    return str_is(project, GLOBAL_PROJECT) ? STR_EMPTY : project;
}

static int find_scope(const struct docket_call *call, struct str *kind, struct str *ref,
                      struct error *err)
{
    if (docket_scope_kind(call->arguments, kind, err) < 0)
        return -1;
    *kind = str_or(*kind, STR("project"));
    *ref = docket_word(call->arguments, "scope_ref");
    if (ref->len > 0 || str_is(*kind, "user"))
        return 0;
    *ref = implied_ref(call);
    if (ref->len == 0)
        return error_set_code(err, EINVAL,
                              "cannot tell which repository this is about: give 'scope_ref' as "
                              "owner/repo, or 'scope_kind' as user if it concerns none");
    return 0;
}

int docket_observe(const struct docket_call *call, struct writer *out, struct error *err)
{
    const struct arguments *arguments = call->arguments;
    struct str kind, ref;
    if (find_scope(call, &kind, &ref, err) < 0)
        return -1;
    char now[CLOCK_TEXT_SIZE];
    clock_format(call->now_ms, now);
    struct str id = ulid_mint(arguments->arena, call->now_ms);
    struct str session = str_or(docket_text(arguments, "session"), call->session);
    struct db db;
    int rc = docket_open(&db, call->docket, true, err);
    if (rc == 0) {
        db_begin(&db);
        DB_RUN(&db, "docket/rows#add", TEXT_ARG(id), TEXT_ARG(str_of(now)), TEXT_ARG(call->agent),
               TEXT_ARG(session), TEXT_ARG(docket_text(arguments, "observation")),
               TEXT_ARG(docket_word(arguments, "class")), TEXT_ARG(kind), TEXT_ARG(ref),
               TEXT_ARG(docket_text(arguments, "subject")));
        rc = docket_commit(&db, err);
    }
    db_release(&db);
    write_text(out, "id", id);
    write_text(out, "recorded_at", str_of(now));
    return rc;
}
