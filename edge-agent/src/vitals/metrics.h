/* The edge's figures in Prometheus's text format. docs/monitoring.md lists them. */
#pragma once

#include "base/writer.h"

/* `edge_name` needs no escaping. */
void write_metrics(struct writer *writer, const char *edge_name);
