#include "tma1/base/token.h"

#include "tma1/base/fs.h"

#include <stdlib.h>
#include <string.h>

#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
#define FILE_BYTES_MAX 1024

bool token_read(const char *data_dir, char token[TOKEN_SIZE])
{
    char *path = xasprintf("%s/" TOKEN_FILE, data_dir);
    struct buf text = BUF_INIT;
    bool is_read = fs_read_file(path, FILE_BYTES_MAX, &text, NULL) == 0;
    struct str line = str_trim(buf_str(&text));
    bool is_token = is_read && line.len >= TOKEN_LENGTH_MIN && str_copy(token, TOKEN_SIZE, line) &&
                    strspn(token, TOKEN_CHARACTERS) == line.len;
    if (!is_token)
        token[0] = '\0';
    buf_release(&text);
    free(path);
    return is_token;
}
