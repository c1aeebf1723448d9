/* The functions of GreptimeDB that SQLite lacks or defines otherwise, and the text index's
 * tokenizer. */
#ifndef TMA1_STORE_BUILTIN_FUNCTIONS_H
#define TMA1_STORE_BUILTIN_FUNCTIONS_H

#include "tma1/base/buf.h"

#include <sqlite3.h>

/* The release of GreptimeDB whose API the store follows. */
#define BUILTIN_API_VERSION "1.2.1"

#define FUNCTION_ANY_COUNT (-1)
#define FUNCTION_FLAGS (SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS)

struct function {
    const char *name;
    int argument_count;
    void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
    bool takes_null; /* otherwise any NULL argument makes the result NULL, with no call */
};

/* Each ends with a NULL name. */
extern const struct function json_functions[];
extern const struct function pattern_functions[];
extern const struct function search_functions[];

bool functions_register(sqlite3 *db);
bool functions_register_rank(sqlite3 *db);
bool search_register_tokenizer(sqlite3 *db);

struct str function_text(sqlite3_value *argument);
/* Makes `text` the result, and leaves it empty. */
void function_return_text(sqlite3_context *context, struct buf *text);
void function_fail(sqlite3_context *context, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
