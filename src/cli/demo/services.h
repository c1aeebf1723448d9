/* Made-up services that send OTLP: a support bot, and an OpenClaw gateway. */
#ifndef TMA1_CLI_DEMO_SERVICES_H
#define TMA1_CLI_DEMO_SERVICES_H

#include "stage.h"

/* Sends what they did between those times, in the last few days. */
void demo_send_services(struct stage *stage, int64_t from_ms, int64_t before_ms);

#endif
