/* JSON-RPC 2.0: the replies that one line of input is owed. */
#ifndef TMA1_MCP_RPC_H
#define TMA1_MCP_RPC_H

#include "tma1/base/json_writer.h"

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
};

/* Collects them, and sends them together when its last holder lets go. */
struct rpc_replies;

/* The caller holds it. */
struct rpc_replies *rpc_replies_new(bool is_batch);
void rpc_replies_hold(struct rpc_replies *replies);
void rpc_replies_drop(struct rpc_replies *replies);

/* An absent `id` is written as null. This one releases `result`. */
void rpc_add_result(struct rpc_replies *replies, struct span id, struct writer *result);
void rpc_add_error(struct rpc_replies *replies, struct span id, enum rpc_code code,
                   const char *message);

#endif
