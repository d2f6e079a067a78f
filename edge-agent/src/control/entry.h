/* Turns one entry of the contract into a row of the store, or refuses it. */
#pragma once

#include "base/arena.h"
#include "control/problem.h"
#include "control/vetter.h"
#include "keys/keyring.h"

/* What an entry is judged against. */
struct entry_context {
    const struct store_view *view;
    const struct secret *wrapper; /* The keyring's. */
    const struct vetter_line *vetter;
    const uint8_t *scope_id;
    bool has_zone;
    struct bytes apex;   /* A path. */
    struct arena *arena; /* Where the results go. */
};

uint8_t entry_newest_kind(void);

/* Whether the keys of a known kind hold a name, which must lie in the scope's zone. */
bool entry_kind_is_named(uint8_t kind);

bool entry_translate_key(const struct entry_context *context, struct bytes key, struct bytes *stored,
                         struct problem *problem);

/* `stored_key` is the translation of the entry's key. */
bool entry_translate_value(const struct entry_context *context, const Selvedge__Entry *entry, struct bytes stored_key,
                           struct bytes *stored, struct problem *problem);
