/* The scope of a staged rollout, whose entries stand in for the platform's. edge.proto has the rules. */
#pragma once

#include "store/store.h"

extern const uint8_t candidate_scope_id[STORE_ID_SIZE];

bool is_candidate_scope(const uint8_t *scope_id);
bool kind_can_be_staged(uint8_t kind);

/* The scope whose entry is in force: the candidate's or the platform's. NULL if the candidate takes it away. */
const uint8_t *store_scope_in_force(const struct store_view *view, uint8_t kind, struct bytes rest);

/* As store_read_section, from that scope. */
struct bytes store_read_in_force(const struct store_view *view, uint8_t kind);
