/* Results that later prompts paid for: a second copy of a file, and whatever was large. */
#include "parts.h"

#include "tma1/base/fs.h"
#include "tma1/base/json.h"
#include "tma1/base/map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGE_MIN_TOKENS 5000
#define LARGE_MIN_LATER_CALLS 10
/* A shorter result may be a notice that the file is unchanged, or equal in size by chance. */
#define REPEATED_MIN_BYTES 1000

/* A prompt that shrinks by the result's size may have dropped it, if it was trimmed or is now
 * smaller than the first that held it. */
static bool may_drop(const struct audit_call *call, const struct audit_tool *tool)
{
    return !call->continues || (call[-1].context - call->context >= tool->tokens &&
                                (was_trimmed(call) || call->context < tool->next->context));
}

/* The call after the last one that held the result. */
static struct audit_call *end_of_stay(const struct audit *audit, const struct audit_tool *tool)
{
    struct audit_call *call = tool->next + 1;
    while (call < audit->calls + audit->call_count && !may_drop(call, tool))
        call++;
    return call;
}

/* What a lost cache added to the price is already claimed. */
static double rate_of(const struct audit_call *call, int64_t tokens, bool is_new)
{
    int64_t fresh = billed_tokens(call) - call->billable.cache_read - call->lost_tokens;
    bool has_cache = call->billable.cache_read > 0 || call->lost_tokens > 0;
    bool was_fresh = !has_cache || (is_new && tokens <= fresh);
    return was_fresh ? call->fresh_rate : call->cached_rate;
}

static void claim_stay(const struct search *search, enum waste_kind kind,
                       const struct audit_tool *tool, struct audit_call *first,
                       const struct audit_call *end)
{
    struct waste_case found = {
        .kind = kind,
        .time_ms = tool->start_ms,
        .tool = tool,
        .tokens = tool->tokens,
    };
    for (struct audit_call *call = first; call < end; call++) {
        int64_t tokens = least_of(tool->tokens, billed_tokens(call) - call->claimed_tokens);
        if (call->is_in_loop || tokens == 0)
            continue;
        call->claimed_tokens += tokens;
        int64_t cost = llround((double)tokens * rate_of(call, tokens, call == tool->next));
        search_claim(&found, call, tokens, cost, call->has_rates);
    }
    search_report(search, &found);
}

/* The file of a command that only prints one, perhaps into a pipe. Else empty. */
static struct str file_printed_by(struct str command)
{
    static const char *const printers[] = {"cat ", "head ", "nl ", "sed -n ", NULL};
    static const char others[] = ";&<>$`*\n";
    if (!str_starts_any(command, printers))
        return STR_EMPTY;
    for (size_t i = 0; others[i]; i++) {
        if (memchr(command.ptr, others[i], command.len))
            return STR_EMPTY;
    }
    struct str words, word = STR_EMPTY;
    str_split(&command, '|', &words);
    for (words = str_trim(words); words.len > 0;)
        str_split(&words, ' ', &word);
    if (str_starts(word, "'") || str_starts(word, "\""))
        word = str_skip(word, 1);
    return str_ends(word, "'") || str_ends(word, "\"") ? str_head(word, word.len - 1) : word;
}

/* A shell command has files when its agent says that it reads them. */
static bool is_read(const struct audit_tool *tool)
{
    if (str_is(tool->kind, "shell"))
        return tool->files.len > 0 || file_printed_by(tool->command).len > 0;
    return tool->files.len > 0 && str_is(tool->kind, "read");
}

static bool may_change(const struct audit_tool *tool, const char *file_name)
{
    if (str_is(tool->kind, "edit"))
        return !tool->has_failed && (tool->files.len == 0 || str_contains(tool->files, file_name));
    return str_contains(tool->command, file_name) && !is_read(tool);
}

/* In any thread, since subagents share the working tree. */
static bool is_named_between(const struct audit_tool *earlier, const struct audit_tool *later,
                             struct str path)
{
    char *name = str_dup(path_base(path));
    const struct audit_tool *tool = earlier + 1;
    while (tool < later && !may_change(tool, name))
        tool++;
    free(name);
    return tool < later;
}

static bool was_changed_between(const struct audit_tool *earlier, const struct audit_tool *later)
{
    if (later->files.len == 0)
        return is_named_between(earlier, later, file_printed_by(later->command));
    struct span files = {0}, file;
    (void)span_parse(later->files, &files, NULL);
    for (struct span_cursor at = span_elements(files); span_next_element(&at, &file);) {
        if (is_named_between(earlier, later, span_raw(file)))
            return true;
    }
    return false;
}

/* `reads` has the latest read of each thread, file, command and size. */
static bool is_repeated(const struct audit *audit, struct map *reads, struct audit_tool *tool)
{
    if (!tool->has_succeeded || tool->result_bytes < REPEATED_MIN_BYTES || !is_read(tool))
        return false;
    struct buf key = BUF_INIT;
    buf_printf(&key, "%.*s\n%.*s\n%.*s\n", STR_ARG(tool->thread), STR_ARG(tool->files),
               STR_ARG(tool->command));
    buf_add_int(&key, tool->result_bytes);
    const struct audit_tool *earlier = map_put(reads, buf_str(&key), tool);
    buf_release(&key);
    return earlier && earlier->next < tool->next && end_of_stay(audit, earlier) > tool->next &&
           !was_changed_between(earlier, tool);
}

void search_results(const struct search *search)
{
    struct audit *audit = search->audit;
    struct map reads = {0};
    for (size_t i = 0; i < audit->tool_count; i++) {
        struct audit_tool *tool = &audit->tools[i];
        if (tool->tokens == 0)
            continue;
        if (is_repeated(audit, &reads, tool)) {
            claim_stay(search, WASTE_REPEATED_READ, tool, tool->next, end_of_stay(audit, tool));
        } else if (tool->tokens >= LARGE_MIN_TOKENS) {
            /* The model had to see it once. */
            const struct audit_call *end = end_of_stay(audit, tool);
            if (end - tool->next > LARGE_MIN_LATER_CALLS)
                claim_stay(search, WASTE_LARGE_RESULT, tool, tool->next + 1, end);
        }
    }
    map_release(&reads, NULL);
}
