/*
 * The store as sorted tables of bytes. format.h says what the bytes mean.
 *
 * A read or write that meets a damaged page aborts the process, because no answer built on it could be trusted. The
 * supervisor then checks the store.
 */
#pragma once

#include "store/store.h"

enum store_table {
    TABLE_SCOPES,
    TABLE_ENTRIES,
    TABLE_CLAIMS,
    TABLE_KEYRING,
    TABLE_COUNT,
};

struct store_row {
    struct bytes key;
    struct bytes value;
};

size_t table_size(const struct store_view *view, enum store_table table);
bool table_get(const struct store_view *view, enum store_table table, struct bytes key, struct bytes *value);

/* The first row whose key starts with `prefix`, which may be empty. */
bool table_first(const struct store_view *view, enum store_table table, struct bytes prefix, struct store_row *row);

/* The row after the one last found in this table. */
bool table_next(const struct store_view *view, enum store_table table, struct store_row *row);

/* The last row whose key sorts before `key`. */
bool table_last_before(const struct store_view *view, enum store_table table, struct bytes key, struct store_row *row);

/*
 * A short cut for readers. Recall gives some row of this generation that was remembered and whose key starts with
 * `prefix`, if it has one at hand. Neither moves the place that table_next goes on from.
 */
void table_remember(const struct store_view *view, enum store_table table, struct bytes prefix, struct store_row row);
bool table_recall(const struct store_view *view, enum store_table table, struct bytes prefix, struct store_row *row);

/* Reads every page in use, and checks the rows' order, number and checksums. */
bool tables_are_intact(const struct store_view *view);

/*
 * A transaction, for the one writer. Its view sees its own writes, and what was read through it is valid only until the
 * next write. After a failure all reads find nothing and all writes do nothing, so it is enough to check the commit.
 */
const struct store_view *store_begin(struct store *store);
void table_put(struct store *store, enum store_table table, struct bytes key, struct bytes value);
void table_delete(struct store *store, enum store_table table, struct bytes key);
void table_delete_prefix(struct store *store, enum store_table table, struct bytes prefix);

/* Returns NULL once the writes are on disk and in every new view. Otherwise none was made, and it returns why. */
const char *store_commit(struct store *store);
