/* What this edge thinks of the others, in memory that only the prober can write. Nobody takes a lock. */
#pragma once

#include "base/bytes.h"

enum peer_verdict {
    PEER_UNKNOWN, /* It counts as healthy. */
    PEER_HEALTHY,
    PEER_DRAINING,
    PEER_DEAD, /* Or without its zones. */
};

/* A process has one table, which its children inherit. The name must outlast them. Fails with errno set. */
bool verdicts_create(const char *own_name);
void verdicts_stop_writing(void);
void verdicts_leave(void);

bool peer_is_this_edge(struct bytes name);

/* Changes after any verdict has. Read it before the verdicts. */
uint64_t verdicts_revision(void);

/* `place` is the peer's in the roster. It is found even if the prober has yet to see that roster. */
enum peer_verdict verdict_of(size_t place, struct bytes name);

void verdict_set(size_t place, struct bytes name, enum peer_verdict verdict);
void verdicts_set_count(size_t count);
