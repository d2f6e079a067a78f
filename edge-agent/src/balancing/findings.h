/*
 * What the monitors have found, by origins' keys, in a table that all of an edge's processes can read and only the
 * prober can write. It outlasts the prober, and nobody waits for a lock.
 */
#pragma once

#include "http/failure.h"

enum finding_state {
    FINDING_NONE,
    FINDING_HEALTHY,
    FINDING_UNHEALTHY,
};

enum check_fault {
    CHECK_PASSED,
    CHECK_GOT_NO_RESPONSE, /* `failure` says why. */
    CHECK_GOT_WRONG_STATUS,
    CHECK_GOT_WRONG_BODY,
};

struct check_result {
    uint8_t fault;   /* enum check_fault */
    uint8_t failure; /* enum http_failure */
    uint16_t status;
    uint16_t round_trip_ms;
};

struct finding {
    enum finding_state state;
    struct check_result last;
    uint64_t checked_at; /* In seconds since 1970. */
};

/* A process has one table, which its children inherit. Until it has, nothing is found or kept. Fails with errno set. */
bool findings_create(void);
void findings_stop_writing(void);
void findings_leave(void);

/* All zero if there is none. */
struct finding finding_of(uint64_t key);

void finding_keep(uint64_t key, const struct finding *finding);
void finding_forget(uint64_t key);
void findings_forget_unless(bool (*is_wanted)(uint64_t key, void *context), void *context);
