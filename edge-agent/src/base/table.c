#include "base/table.h"

/* The pointer to the entry with this key, or the null pointer that ends its bucket. */
static struct table_entry **locate(struct table *table, struct bytes key)
{
    struct table_entry **place = &table->buckets[bytes_hash(key, table->seed) % COUNT_OF(table->buckets)];
    while (*place && !bytes_equal((*place)->key, key))
        place = &(*place)->next;
    return place;
}

struct table_entry *table_find(struct table *table, struct bytes key)
{
    return *locate(table, key);
}

void table_add(struct table *table, struct table_entry *entry, struct bytes key)
{
    *entry = (struct table_entry){.key = key};
    *locate(table, key) = entry;
}

void table_remove(struct table *table, struct table_entry *entry)
{
    *locate(table, entry->key) = entry->next;
}
