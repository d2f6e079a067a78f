/* What must hold of every judgement. For the test and the fuzzer alike, so failures abort. */
#pragma once

#include "firewall/judge.h"
#include "proto/trial.pb-c.h"

/*
 * Judges the trial's visits twice: with their bodies at hand and every rule tried, and as the proxy does, which pauses
 * for a body and passes over rules. The verdicts must be the same. Adds to `seen` the set of the rulings that were
 * given, and tells whether the entries loaded.
 */
bool require_judging_laws(const Selvedge__Trial *trial, unsigned *seen);
