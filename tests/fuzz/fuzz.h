/* The fuzz targets. Each takes any bytes, and aborts when something that must hold does not.
 * libFuzzer drives them through driver.c, and the unit tests replay corpus/ through them. */
#ifndef TMA1_TESTS_FUZZ_H
#define TMA1_TESTS_FUZZ_H

#include "tma1/base/json.h"

#include <assert.h>

struct fuzz_target {
    const char *name; /* also of its folder in corpus/ */
    void (*run)(struct str input);
};

/* Ends with a NULL name. */
extern const struct fuzz_target fuzz_targets[];

void fuzz_commands(struct str input);
void fuzz_databases(struct str input);
void fuzz_documents(struct str input);
void fuzz_formats(struct str input);
void fuzz_hooks(struct str input);
void fuzz_http(struct str input); /* one of the formats */
void fuzz_json(struct str input);
void fuzz_knowledge(struct str input);
void fuzz_mcp(struct str input);
void fuzz_otlp(struct str input);
void fuzz_sql(struct str input);
void fuzz_transcripts(struct str input);

/* The ledger and the store are much slower than the readers, so under libFuzzer only one input in
 * `fuzz_deep_every` goes on to them, chosen by its content. It is 1 unless the driver sets it. */
extern unsigned fuzz_deep_every;
bool fuzz_goes_deep(struct str input);

/* A folder of this process's own, in TMPDIR. It is made on first use. */
const char *scratch_folder(void);
void scratch_remove(void);
/* A path within it, which the caller frees, or NULL for a name that cannot be used. */
char *scratch_path(struct str name);
/* The same, and writes the file and the folders above it. */
char *scratch_write(struct str name, struct str content);
/* Deletes such a file and the folders that this empties, and frees the path. */
void scratch_delete(char *path);

bool is_clean_text(struct str text);
/* Valid UTF-8, and JSON to the span scanner. */
bool is_clean_json(struct str text);

#endif
