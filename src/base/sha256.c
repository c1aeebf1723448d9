#include "tma1/base/sha256.h"

#include <openssl/evp.h>
#include <stdlib.h>

struct str sha256_format(struct str bytes, char out[SHA256_TEXT_SIZE])
{
    unsigned char digest[SHA256_BYTES];
    if (!EVP_Digest(bytes.ptr, bytes.len, digest, NULL, EVP_sha256(), NULL))
        abort();
    hex_format(digest, sizeof(digest), out);
    return (struct str){out, SHA256_TEXT_SIZE - 1};
}
