/* Spans in OpenTelemetry's GenAI conventions, whoever sent them. */
#ifndef TMA1_AGENTS_GENAI_H
#define TMA1_AGENTS_GENAI_H

#include "dialogue.h"

bool otlp_service_is(const struct otlp_item *item, const char *name);
/* The span's dialogue, dated at its start. */
struct dialogue genai_dialogue(const struct agent *agent, const struct otlp_item *span,
                               struct str session_id, struct records *out);
/* Reads the call that a span stands for, with an id of the span's own. Returns false when it has
 * no usage and is neither a failed request nor an answered one. */
bool genai_read_call(const struct otlp_item *span, struct call *call, struct records *out);
/* Adds the tool call that a span stands for. */
void genai_add_tool(struct dialogue *dialogue, const struct otlp_item *span,
                    const struct tool_start *start, struct maybe exit_code);
/* Adds the span of an `execute_tool` operation. */
void genai_read_tool(struct dialogue *dialogue, const struct otlp_item *span);
/* Adds what is new in the conversation that a call's span or a log record carries, if any. */
void genai_read_conversation(struct dialogue *dialogue, const struct otlp_item *item);

#endif
