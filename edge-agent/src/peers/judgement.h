/* From a peer's probes to a verdict. */
#pragma once

#include "peers/health.h"
#include "peers/verdicts.h"

enum {
    FAILURES_TO_FALL = 3,
    SUCCESSES_TO_RISE = 2,
};

struct peer_judgement {
    enum peer_verdict verdict;
    unsigned dissent; /* Probes in a row that spoke against it. */
};

/* The first probe decides at once, so that an edge which restarts does not bring the dead back for long. */
static inline void peer_judge(struct peer_judgement *judgement, enum edge_health found)
{
    enum peer_verdict suggested = PEER_DEAD;
    if (found == HEALTH_HEALTHY || found == HEALTH_DRAINING)
        suggested = found == HEALTH_HEALTHY ? PEER_HEALTHY : PEER_DRAINING;
    /* A peer's own word that it is draining or filling needs no second opinion. */
    unsigned needed = 1;
    if (judgement->verdict == PEER_DEAD)
        needed = SUCCESSES_TO_RISE;
    else if (judgement->verdict != PEER_UNKNOWN && found == HEALTH_BROKEN)
        needed = FAILURES_TO_FALL;
    if (suggested == judgement->verdict || ++judgement->dissent >= needed)
        *judgement = (struct peer_judgement){.verdict = suggested};
}
