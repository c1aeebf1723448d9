/* Content encodings. Output grows a step at a time, so a bomb costs no more than the limit. */
#include "request.h"

#include <errno.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#define STEP ((size_t)64 * 1024)
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

static int check_size(const struct buf *out, struct error *err)
{
    if (out->len <= OTLP_BODY_MAX)
        return 0;
    return error_set_code(err, EFBIG, "the body inflates to more than %zu MiB", MIB(OTLP_BODY_MAX));
}

static int run_zlib(z_stream *stream, const char *name, struct buf *out, struct error *err)
{
    for (;;) {
        stream->next_out = (Bytef *)buf_reserve(out, STEP);
        stream->avail_out = STEP;
        int status = inflate(stream, Z_NO_FLUSH);
        buf_set_len(out, out->len + STEP - stream->avail_out);
        if (check_size(out, err) < 0)
            return -1;
        if (status == Z_STREAM_END && stream->avail_in == 0)
            return 0;
        if (status == Z_STREAM_END)
            status = inflateReset(stream); /* gzip members may follow one another */
        if (status == Z_BUF_ERROR)
            return error_set_code(err, EINVAL, "invalid %s: it is cut short", name);
        if (status != Z_OK)
            return error_set_code(err, EINVAL, "invalid %s: %s", name,
                                  stream->msg ? stream->msg : zError(status));
    }
}

static int inflate_zlib(struct str in, int window_bits, struct buf *out, struct error *err)
{
    z_stream stream = {.next_in = (const Bytef *)in.ptr, .avail_in = (uInt)in.len};
    if (inflateInit2(&stream, window_bits) != Z_OK)
        abort(); /* no memory */
    int rc = run_zlib(&stream, window_bits == GZIP_WINDOW_BITS ? "gzip" : "deflate", out, err);
    inflateEnd(&stream);
    return rc;
}

/* HTTP's "deflate" has a zlib header, but some senders leave it out. */
static int deflate_window_bits(struct str in)
{
    const unsigned char *bytes = (const unsigned char *)in.ptr;
    bool has_header =
        in.len >= 2 && (bytes[0] & 0x0F) == Z_DEFLATED && (bytes[0] << 8 | bytes[1]) % 31 == 0;
    return has_header ? MAX_WBITS : -MAX_WBITS;
}

static int run_zstd(ZSTD_DCtx *context, struct str in, struct buf *out, struct error *err)
{
    ZSTD_inBuffer input = {in.ptr, in.len, 0};
    for (;;) {
        ZSTD_outBuffer output = {buf_reserve(out, STEP), STEP, 0};
        size_t wanted = ZSTD_decompressStream(context, &output, &input);
        if (ZSTD_isError(wanted))
            return error_set_code(err, EINVAL, "invalid zstd: %s", ZSTD_getErrorName(wanted));
        buf_set_len(out, out->len + output.pos);
        if (check_size(out, err) < 0)
            return -1;
        if (input.pos == input.size && wanted == 0)
            return 0;
        if (input.pos == input.size && output.pos < output.size)
            return error_set_code(err, EINVAL, "invalid zstd: it is cut short");
    }
}

static int inflate_zstd(struct str in, struct buf *out, struct error *err)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        abort(); /* no memory */
    int rc = run_zstd(context, in, out, err);
    ZSTD_freeDCtx(context);
    return rc;
}

int otlp_inflate(const struct otlp_body *body, struct buf *storage, struct str *plain,
                 struct error *err)
{
    struct str encoding = str_trim(body->encoding);
    if (body->bytes.len > OTLP_BODY_MAX)
        return error_set_code(err, EFBIG, "the body is larger than %zu MiB", MIB(OTLP_BODY_MAX));
    if (encoding.len == 0 || str_is_nocase(encoding, "identity") || body->bytes.len == 0) {
        *plain = str_or(body->bytes, STR_EMPTY);
        return 0;
    }
    int rc;
    if (str_is_nocase(encoding, "gzip") || str_is_nocase(encoding, "x-gzip"))
        rc = inflate_zlib(body->bytes, GZIP_WINDOW_BITS, storage, err);
    else if (str_is_nocase(encoding, "deflate"))
        rc = inflate_zlib(body->bytes, deflate_window_bits(body->bytes), storage, err);
    else if (str_is_nocase(encoding, "zstd"))
        rc = inflate_zstd(body->bytes, storage, err);
    else
        rc = error_set_code(err, ENOTSUP,
                            "unknown content encoding '%.*s'; use gzip, deflate or zstd",
                            STR_ARG(str_head(encoding, 64)));
    *plain = buf_str(storage);
    return rc;
}
