/*
 * Where rows were found before, as a hash table of fixed size. A search of LMDB's tree misses the CPU's cache a dozen
 * times, and this does twice.
 *
 * It points into LMDB's map. That is sound because it forgets everything when the generation changes, and the pages of
 * one generation never do.
 */
#pragma once

#include "store/tables.h"

struct memo;

/* NULL when memory runs out. */
struct memo *memo_create(void);
void memo_destroy(struct memo *memo);

/* Call at the start of each view. */
void memo_enter_generation(struct memo *memo, uint64_t generation);

/* These do the work of table_remember and table_recall. */
void memo_add(struct memo *memo, enum store_table table, struct bytes prefix, struct store_row row);
bool memo_find(const struct memo *memo, enum store_table table, struct bytes prefix, struct store_row *row);
