/* The keys that a server has from its keyholder. There is one keyholder for each server, so none takes a handle. */
#pragma once

#include "challenge/challenge.h"
#include "challenge/token.h"

void held_keys_start(struct loop *loop, struct store *store);

/* Notices whether the platform's keys have changed. */
void held_keys_check(const struct store_view *view);

/* Asks for what is out of date, and tells whether today's keys are worth waiting for. */
bool held_keys_are_coming(uint64_t today);

/* Starts the visit's timer when they have come, or will not. */
void held_keys_await(struct challenge_visit *visit);

/* These give NULL for a day that is too old, or has no key. They are valid until the event loop's next turn. */
const struct secret *held_day_key(uint64_t day);
const struct token_key *held_token_key(uint64_t day);
