/* The secret in `<data>/token`, which lets in whoever can read that file. Uses libc alone. */
#ifndef TMA1_BASE_TOKEN_H
#define TMA1_BASE_TOKEN_H

#include <stdbool.h>

#define TOKEN_FILE "token"
#define TOKEN_LENGTH_MIN 32
#define TOKEN_SIZE 129

/* A token is one line of 32 to 128 letters, digits, '_', '-' and '.'. Returns false, leaving
 * `token` empty, when the file holds none. */
bool token_read(const char *data_dir, char token[TOKEN_SIZE]);

#endif
