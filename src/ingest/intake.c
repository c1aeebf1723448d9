#include "tma1/ingest/intake.h"

#include "intake_notes.h"

#include "tma1/base/clock.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define DROPPED "dropped"
#define REJECTED_OTLP "rejected_otlp"

/* The name of one of the ledger's values. */
struct name {
    char text[96];
};

static struct name name_of(const char *subject, const char *part)
{
    struct name name;
    (void)snprintf(name.text, sizeof(name.text), "%s.%s", subject, part);
    return name;
}

void intake_note_hook(struct ledger *ledger, const struct envelope *hook)
{
    const struct agent *agent = agent_named(hook->source);
    if (!agent)
        return;
    /* Spooled hooks come in no order. */
    struct name name = name_of(agent->name, "hook_ms");
    if (hook->time_ms > ledger_get(ledger, name.text))
        ledger_set(ledger, name.text, INT_ARG(hook->time_ms));
}

struct senders {
    struct ledger *ledger;
    const struct agent *last;
};

static void note_sender(const struct otlp_item *item, void *arg)
{
    struct senders *senders = arg;
    const struct agent *agent;
    for (size_t i = 0; (agent = agent_at(i)); i++) {
        if (agent->sent_otlp && agent->sent_otlp(item))
            break;
    }
    if (!agent || agent == senders->last)
        return;
    senders->last = agent;
    struct name name = name_of(agent->name, "otlp_ms");
    ledger_set(senders->ledger, name.text, INT_ARG(clock_now_ms()));
}

void intake_note_otlp(struct ledger *ledger, const struct otlp_request *request)
{
    otlp_request_visit(request, note_sender, &(struct senders){ledger});
}

static void note_loss(struct ledger *ledger, const char *kind, struct str cause)
{
    struct name time_name = name_of(kind, "last_ms");
    struct name cause_name = name_of(kind, "last_cause");
    ledger_set(ledger, time_name.text, INT_ARG(clock_now_ms()));
    ledger_set(ledger, cause_name.text, TEXT_ARG(cause));
}

void intake_note_rejected_otlp(struct ledger *ledger, const char *cause)
{
    ledger_set(ledger, REJECTED_OTLP, INT_ARG(ledger_get(ledger, REJECTED_OTLP) + 1));
    note_loss(ledger, REJECTED_OTLP, str_of(cause));
}

int64_t intake_dropped(struct ledger *ledger)
{
    return ledger_get(ledger, DROPPED);
}

void intake_note_drops(struct ledger *ledger, int64_t count, struct str cause)
{
    ledger_set(ledger, DROPPED, INT_ARG(intake_dropped(ledger) + count));
    note_loss(ledger, DROPPED, cause);
}

static int64_t read_number(struct ledger *ledger, const char *subject, const char *part)
{
    struct name name = name_of(subject, part);
    return ledger_get(ledger, name.text);
}

static struct losses read_losses(struct ledger *ledger, const char *kind, struct arena *arena)
{
    struct name cause_name = name_of(kind, "last_cause");
    char *cause = ledger_get_text(ledger, cause_name.text);
    struct losses losses = {ledger_get(ledger, kind), read_number(ledger, kind, "last_ms"),
                            arena_copy(arena, str_of(cause)).ptr};
    free(cause);
    return losses;
}

static int64_t count_spooled(const struct config *config)
{
    char *path = config_path(config, SPOOL_DIRECTORY);
    DIR *folder = opendir(path);
    free(path);
    if (!folder)
        return 0;
    int64_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += str_ends(str_of(entry->d_name), SPOOL_SUFFIX);
    closedir(folder);
    return count;
}

int intake_read(const struct config *config, struct arena *arena, struct intake *intake,
                struct error *err)
{
    size_t count = 0;
    while (agent_at(count))
        count++;
    *intake = (struct intake){
        .ledger_path = arena_printf(arena, "%s/" LEDGER_FILE, config->data_dir).ptr,
        .hearings = arena_alloc(arena, count * sizeof(*intake->hearings)),
        .spooled_hooks = count_spooled(config),
        .dropped.last_cause = "",
        .rejected_otlp.last_cause = "",
    };
    for (size_t i = 0; i < count; i++)
        intake->hearings[i] = (struct hearing){0};
    struct ledger *ledger = ledger_open_to_read(intake->ledger_path, err);
    if (!ledger)
        return err->code == ENODATA ? 0 : -1;
    for (size_t i = 0; i < count; i++) {
        intake->hearings[i].hook_ms = read_number(ledger, agent_at(i)->name, "hook_ms");
        intake->hearings[i].otlp_ms = read_number(ledger, agent_at(i)->name, "otlp_ms");
    }
    intake->dropped = read_losses(ledger, DROPPED, arena);
    intake->rejected_otlp = read_losses(ledger, REJECTED_OTLP, arena);
    int rc = db_check(&ledger->db, err);
    ledger_close(ledger);
    return rc;
}
