#include "store/tables.h"

#include "store/handles.h"

enum {
    CHECKSUM_SIZE = 4, /* Follows every value. */
    FREE_PAGES_TABLE = 0,
};

static uint32_t checksum(struct bytes key, struct bytes value)
{
    return (uint32_t)bytes_hash(value, bytes_hash(key, 0));
}

static bool move_cursor(const struct store_view *view, enum store_table table, MDB_cursor_op operation,
                        struct bytes sought, struct store_row *row)
{
    if (view->error)
        return false;
    MDB_val key = to_lmdb(sought);
    MDB_val value;
    int error = mdb_cursor_get(view->cursors[table], &key, &value, operation);
    if (error == MDB_NOTFOUND)
        return false;
    if (error || value.mv_size < CHECKSUM_SIZE)
        store_give_up(error ? error : MDB_CORRUPTED);
    *row = (struct store_row){from_lmdb(key), bytes_of(value.mv_data, value.mv_size - CHECKSUM_SIZE)};
    return true;
}

bool table_get(const struct store_view *view, enum store_table table, struct bytes key, struct bytes *value)
{
    struct store_row row;
    if (!move_cursor(view, table, MDB_SET, key, &row))
        return false;
    *value = row.value;
    return true;
}

bool table_first(const struct store_view *view, enum store_table table, struct bytes prefix, struct store_row *row)
{
    return move_cursor(view, table, prefix.length ? MDB_SET_RANGE : MDB_FIRST, prefix, row) &&
           bytes_start_with(row->key, prefix);
}

bool table_next(const struct store_view *view, enum store_table table, struct store_row *row)
{
    return move_cursor(view, table, MDB_NEXT, BYTES(""), row);
}

bool table_last_before(const struct store_view *view, enum store_table table, struct bytes key, struct store_row *row)
{
    bool has_later = move_cursor(view, table, MDB_SET_RANGE, key, row);
    return move_cursor(view, table, has_later ? MDB_PREV : MDB_LAST, key, row);
}

void table_remember(const struct store_view *view, enum store_table table, struct bytes prefix, struct store_row row)
{
    if (view->memo)
        memo_add(view->memo, table, prefix, row);
}

bool table_recall(const struct store_view *view, enum store_table table, struct bytes prefix, struct store_row *row)
{
    return view->memo && memo_find(view->memo, table, prefix, row);
}

size_t table_size(const struct store_view *view, enum store_table table)
{
    MDB_stat statistics = {0};
    mdb_stat(view->transaction, mdb_cursor_dbi(view->cursors[table]), &statistics);
    return statistics.ms_entries;
}

static bool table_is_intact(const struct store_view *view, enum store_table table)
{
    size_t count = 0;
    struct bytes previous = BYTES("");
    struct store_row row;
    for (bool found = table_first(view, table, previous, &row); found; found = table_next(view, table, &row)) {
        if (bytes_compare(previous, row.key) >= 0 ||
            load_u32(row.value.data + row.value.length) != checksum(row.key, row.value))
            return false;
        previous = row.key;
        count++;
    }
    return count == table_size(view, table);
}

/* Only a writer reads LMDB's lists of free pages, so damage to them would otherwise show at the next update. */
static bool free_pages_are_intact(const struct store_view *view)
{
    MDB_envinfo information;
    MDB_cursor *cursor;
    if (mdb_env_info(mdb_txn_env(view->transaction), &information) != 0 ||
        mdb_cursor_open(view->transaction, FREE_PAGES_TABLE, &cursor) != 0)
        return false;
    MDB_val key;
    MDB_val list;
    int error = 0;
    while (!error && !(error = mdb_cursor_get(cursor, &key, &list, MDB_NEXT))) {
        /* The first number counts the others, which are pages. */
        size_t count;
        memcpy(&count, list.mv_data, sizeof count);
        if (count >= list.mv_size / sizeof count)
            error = MDB_CORRUPTED;
        for (size_t i = 1, page; !error && i <= count; i++) {
            memcpy(&page, (const char *)list.mv_data + i * sizeof page, sizeof page);
            if (page > information.me_last_pgno)
                error = MDB_CORRUPTED;
        }
    }
    mdb_cursor_close(cursor);
    return error == MDB_NOTFOUND;
}

bool tables_are_intact(const struct store_view *view)
{
    for (enum store_table table = 0; table < TABLE_COUNT; table++)
        if (!table_is_intact(view, table))
            return false;
    return free_pages_are_intact(view);
}

void table_put(struct store *store, enum store_table table, struct bytes key, struct bytes value)
{
    struct store_view *view = &store->writing;
    MDB_val place = to_lmdb(key);
    MDB_val room = {.mv_size = value.length + CHECKSUM_SIZE};
    if (view->error || (view->error = mdb_cursor_put(view->cursors[table], &place, &room, MDB_RESERVE)))
        return;
    memcpy(room.mv_data, value.data, value.length);
    put_u32((uint8_t *)room.mv_data + value.length, checksum(key, value));
}

void table_delete(struct store *store, enum store_table table, struct bytes key)
{
    struct store_view *view = &store->writing;
    struct bytes value;
    if (table_get(view, table, key, &value))
        view->error = mdb_cursor_del(view->cursors[table], 0);
}

void table_delete_prefix(struct store *store, enum store_table table, struct bytes prefix)
{
    struct store_view *view = &store->writing;
    struct store_row row;
    while (table_first(view, table, prefix, &row))
        view->error = mdb_cursor_del(view->cursors[table], 0);
}
