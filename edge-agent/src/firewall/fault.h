/* Why an entry of the firewall cannot be used. */
#pragma once

#include "base/bytes.h"

enum {
    FIREWALL_ID_SIZE = 16
};

struct firewall_fault {
    char reason[256];
    bool lacked_memory; /* Then the entry may well be sound. */
    bool is_in_rule;
    uint8_t rule_id[FIREWALL_ID_SIZE];
    uint32_t expression; /* These two as in trial.proto's Refusal. */
    uint32_t node;
};

/* Each returns false, for a check to return in turn. */
__attribute__((format(printf, 2, 3))) bool firewall_fail(struct firewall_fault *fault, const char *format, ...);
bool firewall_lack_memory(struct firewall_fault *fault);

/* Adds which rule it is in, if the id is one. */
bool firewall_blame(struct firewall_fault *fault, struct bytes rule_id);
