/* The keyholder: it answers one server's requests, and trusts none of them. */
#pragma once

#include "keys/key_cache.h"

struct keyholder {
    struct store *store;
    struct secret wrapper;
    struct key_cache *cache;
};

/* Writes the answer to a batch. Fails if that is malformed, or asks for more than fits. */
bool keyholder_answer(struct keyholder *holder, struct bytes batch, struct writer *answer);

/* Blocks on `socket`, and returns only if that fails. */
void keyholder_serve(struct keyholder *holder, int socket);
