#include "state.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

#define MEMORY_VERSION 1
#define MEMORY_MAX_BYTES ((size_t)16 * 1024 * 1024)

struct saving {
    struct job job;
    const char *path;
    struct writer out;
};

/* Writes the tallies that have reached a threshold. The digest leaves out their sums until the
 * daemon stops, so that the file is not written for every call. */
static uint64_t write_memory(struct writer *out, const struct keeper *keeper)
{
    struct hash digest = {0};
    write_open(out, NULL, '{');
    write_int(out, "version", MEMORY_VERSION);
    write_open(out, "notices", '[');
    for (size_t i = 0; i < keeper->notice_count; i++)
        write_int(out, NULL, keeper->notices[i]);
    write_close(out, ']');
    if (keeper->notice_count > 0)
        hash_add_int(&digest, keeper->notices[keeper->notice_count - 1]);
    write_open(out, "tallies", '[');
    for (size_t i = 0; i < keeper->budgets.count; i++) {
        const struct budget *budget = &keeper->budgets.items[i];
        int64_t scope = budget_scope(budget);
        for (size_t j = 0; j < keeper->tallies.count; j++) {
            const struct tally *tally = &keeper->tallies.items[j];
            if (tally->scope != scope || budget_level(budget, tally) == LEVEL_OK)
                continue;
            write_open(out, NULL, '{');
            write_int(out, "scope", scope);
            write_int(out, "from", tally->from_ms);
            write_int(out, "before", tally->before_ms);
            write_int(out, "spent", tally->spent);
            write_text_if_any(out, "agent", tally->agent_source);
            write_text_if_any(out, "session", tally->session_id);
            write_close(out, '}');
            hash_add_int(&digest, scope);
            hash_add_int(&digest, budget->limit);
            hash_add_int(&digest, tally->from_ms);
            hash_add(&digest, tally->session_id);
            hash_add_int(&digest, keeper->is_closing ? tally->spent : budget_level(budget, tally));
        }
    }
    write_close(out, ']');
    write_close(out, '}');
    return digest.low;
}

static void save(struct job *job)
{
    struct saving *saving = CONTAINER_OF(job, struct saving, job);
    struct error err;
    if (fs_replace_file(saving->path, buf_str(&saving->out.text), &err) < 0)
        log_warn("a budget's notice may be repeated", LOG_TEXT("error", err.message));
}

static void release(struct job *job)
{
    struct saving *saving = CONTAINER_OF(job, struct saving, job);
    buf_release(&saving->out.text);
    free(saving);
}

void keeper_remember(struct keeper *keeper)
{
    struct saving *saving = xmalloc(sizeof(*saving));
    *saving = (struct saving){{save, release}, keeper->memory_path};
    uint64_t digest = write_memory(&saving->out, keeper);
    if (digest == keeper->saved_digest)
        release(&saving->job);
    else
        worker_submit(keeper->worker, &saving->job);
    keeper->saved_digest = digest;
}

static void read_memory(struct keeper *keeper, struct span memory)
{
    struct arena *arena = &keeper->tallies.arena;
    struct span item;
    for (struct span_cursor at = span_elements(span_get(memory, "notices"));
         keeper->notice_count < NOTICES_KEPT && span_next_element(&at, &item);)
        keeper->notices[keeper->notice_count++] = span_int_or(item, 0);
    for (struct span_cursor at = span_elements(span_get(memory, "tallies"));
         span_next_element(&at, &item);) {
        const struct tally tally = {
            .scope = span_int_or(span_get(item, "scope"), 0),
            .from_ms = span_int_or(span_get(item, "from"), 0),
            .before_ms = span_int_or(span_get(item, "before"), 0),
            .spent = span_int_or(span_get(item, "spent"), 0),
            .agent_source = span_text(arena, span_get(item, "agent")),
            .session_id = span_text(arena, span_get(item, "session")),
        };
        tallies_add(&keeper->tallies, tally);
    }
}

void keeper_recall(struct keeper *keeper)
{
    struct buf text = BUF_INIT;
    struct span memory;
    if (fs_read_file(keeper->memory_path, MEMORY_MAX_BYTES, &text, NULL) == 0 &&
        span_parse(buf_str(&text), &memory, NULL) == 0 &&
        span_int_or(span_get(memory, "version"), 0) == MEMORY_VERSION)
        read_memory(keeper, memory);
    buf_release(&text);
    struct writer unused = {0};
    keeper->saved_digest = write_memory(&unused, keeper);
    buf_release(&unused.text);
}
