/* The packet path's counts, which only control can read. */
#pragma once

#include "base/loop.h"
#include "control/request.h"
#include "proto/packet_report.pb-c.h"

/* NULL if they cannot be read. */
Selvedge__PacketReport *measure_packets(const struct control *control, bool with_zones, struct arena *arena);

/* From now on, copies them to control's figures every few seconds, for the exporter. `control` must outlive that. */
void measure_regularly(const struct control *control, struct loop *loop);
