/* Whatever parses as JSON or TOML is its old self after a value is set and removed. */
#include "../../src/setup/document.h"
#include "fuzz.h"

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

void fuzz_documents(struct str input)
{
    check(SYNTAX_JSON, input);
    check(SYNTAX_JSON_WITH_COMMENTS, input);
    check(SYNTAX_TOML, input);
}
