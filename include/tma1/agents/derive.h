/* Facts taken from a tool's whole input or output, before its text is cut for storage. */
#ifndef TMA1_AGENTS_DERIVE_H
#define TMA1_AGENTS_DERIVE_H

#include "tma1/agents/records.h"
#include "tma1/base/map.h"

#define DERIVE_SIGNATURE_MAX 200
#define DERIVE_TESTS_MAX 20
#define DERIVE_PLACES_MAX 12
#define DERIVE_PATCH_MAX ((size_t)16 * 1024)
#define DERIVE_FILES_MAX ((size_t)1024 * 1024)

/* A raw line as a terminal would show it. The result may point into `scratch`. */
struct str derive_visible_text(struct str line, struct buf *scratch);

/* Reads a command's output in one pass, whatever its exit code. Appends to `signature` the line
 * that best names what went wrong, without colour codes or timings, and to `tests` a JSON array
 * of the tests it reports as failed. Each is left alone when there is nothing to say. */
void derive_failure(struct str output, struct buf *signature, struct buf *tests);

/* Judges a command by its output alone. Appends to `places` a JSON array of the files that its
 * errors name, each as "path" or "path:line", unless there are none. */
enum verdict derive_verdict(struct str output, struct buf *places);
/* The same for output without an error line, where only a closing summary can tell. */
enum verdict derive_summary(struct str output);
/* False for a signature that says only that something failed. */
bool derive_names_cause(struct str signature);

/* The changes that one tool call made. A zeroed one is empty. */
struct edits {
    struct buf files;    /* a JSON array of paths, each once; empty while there are none */
    struct buf patch;    /* unified hunks under `+++ <path>` lines; whole lines, DERIVE_PATCH_MAX */
    int64_t lines_added; /* these two count everything, also what the cap left out */
    int64_t lines_removed;
    bool is_cut;       /* the patch has reached its cap */
    bool is_list_cut;  /* `files` has reached DERIVE_FILES_MAX bytes */
    struct map listed; /* the paths in `files` */
};

void edits_release(struct edits *edits);
/* Starts a file, to which the next changes belong. A relative path is joined to `cwd`. */
void edits_add_file(struct edits *edits, struct str path, struct str cwd);
/* Adds the replacement of one text by another; lines they share at either end are no change. */
void edits_add_replacement(struct edits *edits, struct str old_text, struct str new_text);
/* Adds hunks that are already in unified form. */
void edits_add_hunks(struct edits *edits, struct str hunks);
/* Adds every file and hunk of a `*** Begin Patch` text. */
void edits_add_apply_patch(struct edits *edits, struct str patch, struct str cwd);

#endif
