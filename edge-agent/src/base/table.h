/* A hash table whose entries, and their keys, live inside the things it holds. Its users bound how many there are. */
#pragma once

#include "base/bytes.h"

struct table_entry {
    struct table_entry *next;
    struct bytes key;
};

/* Zero it and set a random `seed`. */
struct table {
    uint64_t seed;
    struct table_entry *buckets[4096];
};

struct table_entry *table_find(struct table *table, struct bytes key);

/* No entry may have this key yet. */
void table_add(struct table *table, struct table_entry *entry, struct bytes key);
void table_remove(struct table *table, struct table_entry *entry);
