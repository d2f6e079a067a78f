/* The new edge's side of a hand-over. Each step waits for the incumbent's answer, and logs why it fails. */
#pragma once

#include "handover/message.h"
#include "process/config.h"

/* Receives the running edge's estate, and how many sockets each address has. Gives the channel, or -1. */
int successor_begin(const struct config *config, size_t *shares);

/* Whether the incumbent agrees to HANDOVER_YIELD or HANDOVER_SERVING. If not, it never will. */
bool successor_ask(int channel, enum handover_kind kind);
