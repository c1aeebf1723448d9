/* Server-sent events to several readers. Loop thread only.
 * A reader 64 events behind misses events, and never slows the sender. */
#ifndef TMA1_HTTP_STREAM_H
#define TMA1_HTTP_STREAM_H

#include "tma1/http/server.h"

#define STREAM_MAX_READERS 64 /* one more is answered 503 */

struct stream_hub;

struct stream_hub *stream_hub_new(uv_loop_t *loop);
/* Replaces the 15 s between heartbeats. Call it before anyone joins. */
void stream_hub_set_heartbeat(struct stream_hub *hub, uint64_t interval_ms);
/* Ends every stream. The hub is freed from the loop. */
void stream_hub_close(struct stream_hub *hub);
/* Answers `request` with a stream of the events of `topic` (copied), or of all when it is empty. */
void stream_hub_join(struct stream_hub *hub, struct http_request *request, struct str topic);
bool stream_hub_has_readers(const struct stream_hub *hub);
/* `line` (copied) holds no line break. */
void stream_hub_send(struct stream_hub *hub, struct str topic, struct str line);

#endif
