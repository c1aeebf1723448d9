#include "joining.h"

#include "tma1/base/text.h"
#include "tma1/perception/quote.h"

/* Codex puts longer context into a file, where the model does not see it. */
#define CODEX_TOKENS_MAX 2400
#define CUT_NOTE "(cut for length)\n"

int64_t answer_cap_tokens(const struct corpus *corpus, struct str agent)
{
    int64_t tokens = 2 * corpus->settings.briefing_tokens;
    return str_is(agent, "codex") && tokens > CODEX_TOKENS_MAX ? CODEX_TOKENS_MAX : tokens;
}

void join_answer(struct buf *out, struct corpus *corpus, const struct seen_hook *hook,
                 struct str said, struct str lines)
{
    if (str_ends(said, CONTEXT_CLOSE))
        buf_add_str(out, str_head(said, said.len - STR(CONTEXT_CLOSE).len));
    else
        buf_printf(out, "%.*s%s" CONTEXT_OPEN "\n", STR_ARG(said), said.len > 0 ? "\n" : "");
    size_t cap = (size_t)answer_cap_tokens(corpus, hook->visit->agent) * BYTES_PER_TOKEN;
    size_t spent = out->len + STR(CONTEXT_CLOSE).len;
    if (spent + lines.len <= cap) {
        buf_add_str(out, lines);
    } else {
        spent += STR("\n" CUT_NOTE).len;
        buf_add_str(out, text_cut(lines, cap > spent ? cap - spent : 0));
        buf_add_cstr(out, str_ends(buf_str(out), "\n") ? CUT_NOTE : "\n" CUT_NOTE);
    }
    buf_add_cstr(out, CONTEXT_CLOSE);
}
