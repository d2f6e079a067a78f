/* As control/validate.h, for TCP and UDP services. */
#pragma once

#include "base/bytes.h"
#include "control/problem.h"
#include "proto/spectrum.pb-c.h"

bool validate_spectrum_allotments(const Selvedge__SpectrumAllotments *message, struct problem *problem);

/* `key` is what follows the kind. */
bool validate_spectrum_port(const Selvedge__SpectrumPort *port, struct bytes key, struct problem *problem);
