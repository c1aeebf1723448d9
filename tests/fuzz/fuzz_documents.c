/* Whatever parses in one of the syntaxes is its old self after a value is set and removed. From the
 * top of the repository, with a folder of small JSON and TOML files:
 *
 *     clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
 *         -Iinclude tests/fuzz/fuzz_documents.c \
 *         src/base/{alloc,arena,buf,clock,error,finder,fs,hash,json*,map,str,text}.c \
 *         src/setup/{document,json_*,lines,receipt,toml*}.c -luv -lxxhash -o /tmp/fuzz_documents
 *     /tmp/fuzz_documents -max_len=300 -max_total_time=600 FOLDER
 */
#include "../../src/setup/document.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(enum syntax syntax, struct str text)
{
    struct receipt receipt = {0};
    struct document doc = {syntax, "file", &receipt};
    document_open(&doc, text);
    bool is_new = !document_get(&doc, "a.b.c").ptr;
    document_set(&doc, "a.b.c", STR("[\"x\"]"), 2);
    assert(doc.failed || document_has(&doc, "a.b.c", STR("[\"x\"]")));
    document_remove(&doc, "a.b.c");
    /* An unfinished last line is restored from the receipt, by the caller; and of mixed line ends,
     * those in an empty container become the first line's. */
    if (!doc.failed && is_new && str_ends(text, "\n") && !str_contains(text, "\r"))
        assert(str_equal(buf_str(&doc.text), text));
    document_remove(&doc, "a");
    document_release(&doc);
    receipt_release(&receipt);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    check(SYNTAX_JSON, text);
    check(SYNTAX_JSON_WITH_COMMENTS, text);
    check(SYNTAX_TOML, text);
    return 0;
}
