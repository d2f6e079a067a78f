/*
 * Keeps one organization's costly judgements and loads to a quarter of a server's time, while others want the server
 * too. The budgets bound one request, and this bounds their sum. Times are in microseconds, on a clock that never goes
 * back.
 */
#pragma once

#include "store/store.h"

enum {
    COSTLY_WORK = 1000
};

struct debtor {
    uint8_t organization_id[STORE_ID_SIZE];
    uint64_t even_at;       /* When its work so far will have been within its share. */
    uint64_t loads_even_at; /* The same for its loads alone, so never later. */
};

/* Zero it to begin. Only four can gain debt at once, so a few places are enough. */
struct work_shares {
    struct debtor debtors[16];
    uint8_t last_served[STORE_ID_SIZE];
    bool has_served;
    uint64_t contended_until;
};

/* For every request. */
void work_shares_note_request(struct work_shares *shares, const uint8_t *organization_id, uint64_t now);

/* Less than COSTLY_WORK is free. */
void work_shares_charge(struct work_shares *shares, const uint8_t *organization_id, uint64_t work, uint64_t now);

bool work_share_is_used_up(const struct work_shares *shares, const uint8_t *organization_id, uint64_t now);

/* For compiling its rules, which counts toward the same share. */
void work_shares_charge_load(struct work_shares *shares, const uint8_t *organization_id, uint64_t work, uint64_t now);

/* Only loads count here, so that costly visitors cannot keep out the rule that would block them. */
bool work_share_allows_load(const struct work_shares *shares, const uint8_t *organization_id, uint64_t now);
