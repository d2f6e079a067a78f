/* A trial's entries, checked as control would and loaded as a server would. */
#pragma once

#include "firewall/policy.h"
#include "proto/trial.pb-c.h"

struct trial_entry {
    enum firewall_scope scope;
    struct bytes key;
    struct bytes value;
    struct waf_set *set; /* If that is what it is. */
};

/* All zero is empty. */
struct trial_entries {
    struct trial_entry *items;
    size_t count;
    struct firewall_policy *policies[SCOPE_COUNT];
};

/* They point into `trial`. Clear them whether or not this fails. */
bool trial_entries_load(struct trial_entries *entries, const Selvedge__Trial *trial, struct firewall_fault *fault);
void trial_entries_clear(struct trial_entries *entries);

/* `rest` follows the kind in the key. NULL if there is none. */
const struct trial_entry *trial_entries_find(const struct trial_entries *entries, enum firewall_scope scope,
                                             uint8_t kind, struct bytes rest);
