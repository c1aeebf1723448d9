/* What the files of this module share. */
#ifndef TMA1_OTLP_REQUEST_H
#define TMA1_OTLP_REQUEST_H

#include "tma1/base/arena.h"
#include "tma1/otlp/messages.h"

#include <string.h>

#define MIB(bytes) ((size_t)((bytes) >> 20))

struct otlp_request {
    enum otlp_signal signal;
    ProtobufCMessage *root;
    size_t count;
    struct arena arena; /* holds every message */
    struct str bytes;   /* the protobuf: the caller's, or `owned` */
    struct buf owned;
    bool changed; /* `bytes` is out of date */
};

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_LENGTH = 2,
    WIRE_FIXED32 = 5,
};

enum wire_type otlp_wire_type(const ProtobufCFieldDescriptor *field);

/* Fields of type `bytes` hold text, but for these two kinds. */
static inline bool otlp_field_is_id(const ProtobufCFieldDescriptor *field)
{
    return str_ends(str_of(field->name), "_id");
}

static inline bool otlp_field_is_binary(const ProtobufCFieldDescriptor *field)
{
    return strcmp(field->name, "bytes_value") == 0;
}

/* The steps of decoding, in order. They fail with the codes of otlp_request_decode. */

/* Sets `*plain` to the body itself, or to its inflated bytes in `storage`. */
int otlp_inflate(const struct otlp_body *body, struct buf *storage, struct str *plain,
                 struct error *err);
int otlp_from_json(const ProtobufCMessageDescriptor *type, struct str json, struct buf *protobuf,
                   struct error *err);
/* Passes only what protobuf-c can unpack in bounded stack and linear time. */
int otlp_check_wire(const ProtobufCMessageDescriptor *type, struct str protobuf, struct error *err);
/* Sets the request's count, and applies OTLP_REPEATED_MAX. */
int otlp_measure(struct otlp_request *request, struct error *err);

void otlp_repair_metrics(struct otlp_request *request);

#endif
