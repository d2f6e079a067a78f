/*
 * The edge as attester, issuer and origin of Privacy Pass. A token's context is a secret of its zone and its day, so
 * none can be made in advance, and it passes on that day and the next.
 */
#pragma once

#include "challenge/spent.h"
#include "challenge/visit.h"

#define TOKEN_REQUEST_PATH "/cdn-cgi/challenge-platform/token"

enum {
    TOKENS_PER_SOLUTION = 30,
    TOKEN_EARNING_SECONDS = 600,
};

void privacy_pass_start(struct spent_set *set);

/* For the puzzles that this edge makes. */
uint32_t privacy_pass_issuer(void);

/* The value of WWW-Authenticate. Empty if no token would pass. */
struct bytes privacy_pass_offer(const struct challenge_visit *visit);

bool privacy_pass_spend(const struct challenge_visit *visit);

/* The endpoints' answers. A reply without a status means a failure, or with `signing` set, that it is waiting. */
struct reply privacy_pass_list_keys(struct challenge_visit *visit, struct bytes body);
struct reply privacy_pass_issue(struct challenge_visit *visit, struct bytes body);

void privacy_pass_stop_signing(struct challenge_visit *visit);
