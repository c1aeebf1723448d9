/* This machine, as one install, uninstall or inspection sees it. Texts live as long as the site. */
#ifndef TMA1_SETUP_SITE_H
#define TMA1_SETUP_SITE_H

#include "adapter.h"

#include "tma1/setup/setup.h"

struct site {
    const struct config *config;
    const struct setup_request *request; /* NULL when nothing is to be changed */
    struct arena arena;
    struct receipt receipt;
    struct map reported; /* paths that adapters share, so that each is handled once */
    const char *program;
    const char *hook_program;
    const char *host; /* where the daemon is reached; NULL for 127.0.0.1 */
    const char *url_host;
    const char *url;
    int lock;
};

/* Without a request it only reads, and passes over a damaged receipt. With one that is no dry run,
 * it waits for any other install. Close it after a failure too. */
int site_open(struct site *site, const struct config *config, const struct setup_request *request,
              struct error *err);
void site_close(struct site *site);

const char *site_format(struct site *site, const char *format, ...) PRINTF_LIKE(2, 3);
const char *site_place(struct site *site, const struct place *place);
const char *site_file(struct site *site, const struct agent_file *file);
/* Whether `url` is an address on that port of the daemon's host. */
bool site_leads_to_port(struct site *site, struct str url, int port);
/* The JSON of a template. */
struct str site_fill(struct site *site, const struct adapter *adapter, const char *template);
/* Reads an agent's file; a missing one is blank. Returns false when `doc` has failed. */
bool site_read(struct site *site, const struct agent_file *file, struct document *doc);
void site_report(struct site *site, enum step_kind kind, const char *path, const char *text);

/* Whether the agent's folder exists or its program is on PATH. */
bool site_has_agent(struct site *site, const struct adapter *adapter);
/* Marks the adapters that the request names. "all" marks those that `is_in_all` accepts. */
int site_choose(struct site *site, bool (*is_in_all)(struct site *, const struct adapter *),
                bool chosen[SETUP_ADAPTER_COUNT], struct error *err);

bool path_exists(const char *path);

#endif
