/* What an MCP client writes. The server has no daemon, so it connects to nothing. Every line that
 * it answers is JSON-RPC, and no line of input gets two. The input is also cut as a result. */
#include "../../src/mcp/fit.h"
#include "fuzz.h"

#include "tma1/base/fs.h"
#include "tma1/mcp/mcp.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define FITTED_BYTES 1000

static char *find_no_daemon(char token[TOKEN_SIZE], struct error *err)
{
    token[0] = '\0';
    error_set(err, "there is no daemon");
    return NULL;
}

static int load_scratch_config(struct config *config, struct error *err)
{
    (void)err;
    *config = (struct config){
        .knowledge = knowledge_config_default(),
        .docket.path = xasprintf("%s/docket.db", scratch_folder()),
    };
    return 0;
}

/* Returns a copy of the descriptor as it was. */
static int redirect(int fd, const char *path, int flags)
{
    int before = dup(fd), file = open(path, flags);
    if (before < 0 || file < 0 || dup2(file, fd) < 0)
        abort();
    close(file);
    return before;
}

static void restore(int fd, int before)
{
    if (dup2(before, fd) < 0)
        abort();
    close(before);
}

static void serve(struct str input, struct buf *output)
{
    char *in = scratch_write(STR("in"), input), *out = scratch_write(STR("out"), STR_EMPTY);
    int old_in = redirect(STDIN_FILENO, in, O_RDONLY);
    int old_out = redirect(STDOUT_FILENO, out, O_WRONLY);
    mcp_serve(
        &(struct mcp_options){scratch_folder(), NULL, "tma1", find_no_daemon, load_scratch_config});
    restore(STDOUT_FILENO, old_out);
    restore(STDIN_FILENO, old_in);
    (void)fs_read_file(out, SIZE_MAX, output, NULL);
    scratch_delete(out);
    scratch_delete(in);
    scratch_delete(xasprintf("%s/docket.db", scratch_folder()));
}

static void check_reply(struct span reply)
{
    assert(span_is(span_get(reply, "jsonrpc"), "2.0"));
    assert(span_type(span_get(reply, "id")) != SPAN_ABSENT);
    assert(span_given(span_get(reply, "result")) != span_given(span_get(reply, "error")));
}

static void check_output(struct str output, struct str input)
{
    struct str line, asked;
    while (str_split(&output, '\n', &line)) {
        bool was_asked = str_split(&input, '\n', &asked);
        struct span json, reply;
        assert(was_asked && is_clean_json(line));
        (void)span_parse(line, &json, NULL);
        if (span_type(json) != SPAN_ARRAY)
            check_reply(json);
        for (struct span_cursor cursor = span_elements(json); span_next_element(&cursor, &reply);)
            check_reply(reply);
    }
}

static void check_fitting(struct str input)
{
    struct span result;
    if (span_parse(input, &result, NULL) < 0 || span_type(result) != SPAN_OBJECT)
        return;
    const struct cutting cutting = {"rows", "count", input.len & 1, input.len & 2, "Ask for less."};
    struct buf fitted = BUF_INIT;
    mcp_add_fitted(&fitted, result, &cutting, FITTED_BYTES);
    assert(is_clean_json(buf_str(&fitted)));
    buf_release(&fitted);
}

void fuzz_mcp(struct str input)
{
    struct buf output = BUF_INIT;
    serve(input, &output);
    check_output(buf_str(&output), input);
    buf_release(&output);
    check_fitting(input);
}
