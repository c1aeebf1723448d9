/* The tools `read` and `list`, which pass each request on to the part that can answer it. */
#include "errand.h"
#include "parts.h"

static void pass_on(struct writer *out, const struct arguments *arguments, const char *name)
{
    if (argument_is_given(arguments, name))
        write_span(out, name, argument_json(arguments, name));
}

/* Closes and releases `arguments`. */
static int forward(struct errand *errand, const char *operation, struct writer *arguments)
{
    pass_on(arguments, &errand->arguments, "project");
    write_close(arguments, '}');
    struct str json = arena_take(errand->corpus->arena, &arguments->text);
    return errand_forward(errand, operation, (struct span){json.ptr, json.len});
}

static const char *reader_of(struct corpus *corpus, struct str *ref)
{
    if (str_starts(*ref, "plan:") || str_starts(*ref, "lab:")) {
        const char *operation = str_starts(*ref, "plan:") ? "plan" : "lab";
        str_after(*ref, ":", ref);
        return operation;
    }
    struct str operation = CORPUS_TEXT(corpus, "knowledge/reports#reader_of", TEXT_ARG(*ref));
    return operation.len > 0 ? operation.ptr : "item";
}

static int run_read(struct errand *errand)
{
    struct str ref = argument_trimmed(&errand->arguments, "ref");
    struct writer arguments = {0};
    write_open(&arguments, NULL, '{');
    if (str_is(ref, "briefing"))
        return forward(errand, "briefing", &arguments);
    const char *operation = reader_of(errand->corpus, &ref);
    write_text(&arguments, "ref", ref);
    return forward(errand, operation, &arguments);
}

static int run_list(struct errand *errand)
{
    static const char *const listings[] = {
        "observations", "ready", "tasks",     "plans",    "findings", "memories", "notes",
        "trials",       "labs",  "proposals", "projects", "usage",    NULL,
    };
    int listing = choice_find(argument_trimmed(&errand->arguments, "what"), listings, "listing",
                              &errand->err);
    if (listing < 0)
        return -1;
    return errand_forward(errand, listings[listing], arguments_of_listing(&errand->arguments));
}

static const struct operation operations[] = {
    {
        "read",
        run_read,
        .tool = "Opens one memory, note, task or finding in full.",
        .parameters = {{"ref", ARGUMENT_TEXT, "An id, a name, plan:<slug>, lab:<name> or briefing",
                        true}},
    },
    {
        "list",
        run_list,
        .tool = "Exact listings with totals; recall searches instead.",
        .parameters =
            {
                {"what", ARGUMENT_TEXT,
                 "observations, ready, tasks, plans, findings, memories, notes, trials, proposals, "
                 "projects or usage",
                 true},
                {"filter", ARGUMENT_OBJECT, "Such as class, since, status, kind"},
                {"limit", ARGUMENT_NUMBER},
                {"cursor", ARGUMENT_TEXT},
            },
    },
    {NULL},
};

const struct part lookup_part = {operations};
