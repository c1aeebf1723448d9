/* libFuzzer target for the JSON scanner and the masker. From the top of the repository:
 *
 *     clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
 *         -Iinclude tests/fuzz/fuzz_json.c src/base/{alloc,buf,error,finder,str,text}.c \
 *         src/base/{json,mask}*.c -ljansson -o /tmp/fuzz_json
 *     /tmp/fuzz_json -dict=tests/fuzz/json.dict -max_len=1024 -max_total_time=600 \
 *         "$(mktemp -d)" tests/fuzz/corpus/json
 */
#include "json_checks.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *fault = check_json((struct str){(const char *)data, size});
    if (fault) {
        (void)fprintf(stderr, "%s\n", fault);
        abort();
    }
    return 0;
}
