#include "change.h"

#include "lines.h"
#include "own_files.h"
#include "user_file.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/hash.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#define MAX_ATTEMPTS 100
#define PAUSE_MS 20
#define SETTLE_MS 1000
#define STALE_LOCK_SECONDS 10
/* A file that was written this lately is in use, and its writer gets a moment to show itself. */
#define IN_USE_MS 10000
#define WRITER_MS 200
#define MAX_ROUNDS 10

#define CREATED_FILE "created"
/* The hash of a text whose last line we had to end. */
#define UNFINISHED "unfinished"

struct outcome {
    enum step_kind kind;
    bool was_in_use;
};

static const char *hash_text(struct site *site, struct str text)
{
    struct hash hash = {0};
    char digits[HASH_TEXT_SIZE];
    hash_add(&hash, text);
    return arena_copy(&site->arena, hash_format(hash, digits)).ptr;
}

static void note_original(struct site *site, const char *path, const struct user_file *old,
                          struct str text)
{
    if (!old->exists)
        receipt_put(&site->receipt, path, CREATED_FILE, "");
    else if (old->text.len > 0 && !str_ends(buf_str(&old->text), "\n") && str_ends(text, "\n"))
        receipt_put(&site->receipt, path, UNFINISHED, hash_text(site, buf_str(&old->text)));
}

static void restore_last_line(struct site *site, const char *path, struct buf *text)
{
    const char *noted = receipt_get(&site->receipt, path, UNFINISHED);
    const char *ending = lines_ending(buf_str(text));
    if (!noted || !str_ends(buf_str(text), ending))
        return;
    struct str unfinished = str_head(buf_str(text), text->len - strlen(ending));
    if (strcmp(noted, hash_text(site, unfinished)) == 0)
        buf_set_len(text, unfinished.len);
}

/* A program that writes in place leaves a file empty or cut short for a moment. So such a file is
 * believed only once it has been still for a while. */
static bool was_being_written(const struct user_file *old)
{
    if (!old->exists)
        return false;
    for (int waited = 0;
         waited < SETTLE_MS && user_file_age_ms(old) < SETTLE_MS && user_file_is_current(old);
         waited += PAUSE_MS)
        uv_sleep(PAUSE_MS);
    return !user_file_is_current(old);
}

static int commit(struct site *site, const struct change *change, const struct user_file *old,
                  const struct step *step, struct error *err)
{
    if (old->exists && !(old->info.st_mode & S_IWUSR))
        return error_set(err, "it is read-only");
    if (site->request->is_dry_run)
        return 0;
    if (step->kind == STEP_REMOVED)
        return user_file_delete(old, err);
    if (!change->is_undoing && !change->is_lasting) {
        note_original(site, change->path, old, step->after);
        if (make_own_folders(site, path_parent(str_of(old->path)), err) < 0 ||
            write_receipt(site, err) < 0)
            return -1;
    }
    return user_file_replace(old, step->after, change->mode, err);
}

/* Fails with the code EAGAIN when it should be tried again. */
static int attempt(struct site *site, const struct change *change, bool is_recheck,
                   struct outcome *outcome, struct error *err)
{
    enum step_kind *kind = &outcome->kind;
    struct user_file old;
    struct buf text = BUF_INIT;
    int rc = user_file_read(&old, change->path, err);
    bool is_read = rc == 0;
    buf_add_str(&text, buf_str(&old.text));
    if (is_read)
        rc = change->edit(change, &text, err);
    if (is_read && (rc < 0 || old.text.len == 0) && was_being_written(&old))
        rc = error_set_code(err, EAGAIN, "another program keeps changing it; try again");
    *kind = old.exists ? STEP_UPDATED : STEP_CREATED;
    if (str_equal(buf_str(&text), buf_str(&old.text)))
        *kind = STEP_UNCHANGED;
    else if (change->is_undoing)
        restore_last_line(site, change->path, &text);
    if (*kind == STEP_UPDATED && text.len == 0 &&
        receipt_get(&site->receipt, change->path, CREATED_FILE))
        *kind = STEP_REMOVED;
    const struct step step = {*kind, change->path, change->purpose, buf_str(&old.text),
                              buf_str(&text)};
    if (rc == 0 && *kind != STEP_UNCHANGED)
        rc = commit(site, change, &old, &step, err);
    if (rc == 0 && (*kind != STEP_UNCHANGED || (old.exists && !is_recheck)))
        site->request->report(&step, site->request->arg);
    outcome->was_in_use = old.exists && user_file_age_ms(&old) < IN_USE_MS;
    buf_release(&text);
    user_file_release(&old);
    return rc;
}

/* Waits for the agent to finish its own write. Returns the folder to remove afterwards, or NULL
 * when it goes on without: the holder has died, or no folder can be made there. */
static const char *take_agents_lock(struct site *site, const char *path)
{
    const char *lock = site_format(site, "%s.lock", path);
    int64_t deadline = clock_steady_ms() + STALE_LOCK_SECONDS * MS_PER_SECOND;
    while (mkdir(lock, 0700) < 0) {
        struct stat info;
        if (errno != EEXIST || clock_steady_ms() > deadline ||
            (stat(lock, &info) == 0 && time(NULL) - info.st_mtime > STALE_LOCK_SECONDS))
            return NULL;
        uv_sleep(PAUSE_MS);
    }
    return lock;
}

static struct outcome apply(struct site *site, const struct change *change, bool is_recheck)
{
    bool needs_lock = change->file && change->file->has_lock && !site->request->is_dry_run;
    const char *lock = needs_lock ? take_agents_lock(site, change->path) : NULL;
    size_t notes = site->receipt.count;
    struct outcome outcome;
    struct error err = {0};
    for (int attempts = 1; attempt(site, change, is_recheck, &outcome, &err) < 0; attempts++) {
        site->receipt.count = notes;
        if (err.code != EAGAIN || attempts == MAX_ATTEMPTS) {
            outcome.kind = STEP_FAILED;
            site_report(site, STEP_FAILED, change->path, err.message);
            break;
        }
        uv_sleep(PAUSE_MS);
    }
    if (lock)
        (void)rmdir(lock);
    return outcome;
}

enum step_kind change_file(struct site *site, const struct change *change)
{
    enum step_kind kind = apply(site, change, false).kind;
    if (change->is_undoing && kind != STEP_FAILED)
        receipt_forget_file(&site->receipt, change->path);
    return kind;
}

void change_agent_files(struct site *site, const struct change changes[], size_t count,
                        bool has_failed[])
{
    memset(has_failed, 0, count * sizeof(*has_failed));
    bool has_written = true;
    for (int round = 1; has_written; round++) {
        bool has_writer = false;
        has_written = false;
        for (size_t i = 0; i < count; i++) {
            if (has_failed[i])
                continue;
            struct outcome outcome = apply(site, &changes[i], round > 1);
            has_failed[i] = outcome.kind == STEP_FAILED;
            if (has_failed[i] || outcome.kind == STEP_UNCHANGED || site->request->is_dry_run)
                continue;
            has_written = true;
            has_writer |= outcome.was_in_use;
            has_failed[i] = round >= MAX_ROUNDS;
            if (has_failed[i])
                site_report(site, STEP_FAILED, changes[i].path,
                            "another program keeps undoing the change; close it and try again");
        }
        if (has_writer)
            uv_sleep(WRITER_MS);
    }
    for (size_t i = 0; i < count; i++) {
        if (changes[i].is_undoing && !has_failed[i])
            receipt_forget_file(&site->receipt, changes[i].path);
    }
}
