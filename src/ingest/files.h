/* Every known transcript, and which of them wait to be read: numbers before text, and within
 * each the newest first. For the ingest worker's thread.
 *
 * A generation is a count of sync requests. A file waits under the generation in which it was
 * found to have changed, which tells each sync what it must wait for. */
#ifndef TMA1_INGEST_FILES_H
#define TMA1_INGEST_FILES_H

#include "reading.h"
#include "shelf.h"

struct file {
    char *path;
    const struct agent *agent;
    struct stamp stamp;    /* as last seen */
    int64_t skipped_lines; /* by the text pass, which parses them all */
    char *problem;         /* why it cannot be read, or NULL */
    enum pass problem_pass;
    /* A file that changes in place is costly to look at, so it rests between two looks. */
    int64_t rests_until_ms;
    bool was_caught_up;
    bool is_seen;          /* by the scan under way */
    bool is_outside_walks; /* a scan finds it only by its path */
    struct {
        bool is_waiting;
        uint64_t generation;
        struct stamp read; /* what the pass last read to the end of */
    } passes[PASS_COUNT];
};

struct file_queue {
    struct file **items; /* the next is the last */
    size_t count;
    size_t capacity;
    bool is_sorted;
};

/* Starts zeroed but for `merger`. */
struct files {
    struct merger *merger;
    struct map by_path;
    struct shelf shelf; /* has the others */
    struct file_queue queues[PASS_COUNT];
    uint64_t generation;
    int64_t bytes_read;
    int64_t skipped_lines;
    size_t problems;
    struct buf
        locked_paths; /* to be tried again later, each ended by a NUL; for the scan to take */

    /* The file that a slice ended in stays open, since a compressed one cannot be entered
     * in the middle. */
    struct reading *reading;
    const struct file *reading_file;
    enum pass reading_pass;
};

/* Replaces what is known by what the ledger holds. Nothing waits until a scan has looked. */
void files_load(struct files *files);
void files_release(struct files *files);

/* NULL when it is not known. Takes it off the shelf. */
struct file *files_find(struct files *files, struct str path);
/* Puts the files that need nothing on the shelf, if there are enough of them. */
void files_shelve(struct files *files);
/* Takes off the shelf what the scan under way has not seen. */
void files_unshelve_unseen(struct files *files);

/* The file exists, and waits if it changed. */
void files_found(struct files *files, const struct agent *agent, struct str path,
                 struct stamp stamp);
/* Forgets a file that is gone. Its rows stay. */
void files_forget(struct files *files, struct file *file);

/* Reads waiting files until `budget` bytes are used up. `seen` gets the records of a file's new
 * lines, with the file. */
void files_read(struct files *files, enum pass pass, int64_t budget,
                void (*seen)(const struct file *file, const struct records *records, void *arg),
                void *arg);
/* The latest generation for which nothing waits in this pass or an earlier one. */
uint64_t files_done_generation(const struct files *files, enum pass pass);
size_t files_pending(const struct files *files);
/* Appends a line about the files that cannot be read, if there are any. */
void files_add_warning(const struct files *files, struct buf *warnings);

#endif
