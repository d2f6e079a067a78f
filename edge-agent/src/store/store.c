#include "store/store.h"

#include "base/log.h"
#include "store/format.h"
#include "store/memo.h"
#include "store/tables.h"

#include <errno.h>
#include <limits.h>
#include <lmdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Address space, not memory or disk: the file grows as it fills. */
#define MAP_SIZE ((size_t)64 << 30)

enum {
    MAX_READERS = 2048,
    CHECKSUM_SIZE = 4, /* Follows every value. */
    FREE_PAGES_TABLE = 0,
};

static const char *const table_names[TABLE_COUNT] = {"scopes", "entries", "claims", "keyring"};

struct store_view {
    MDB_txn *transaction;
    MDB_cursor *cursors[TABLE_COUNT];
    struct memo *memo; /* The writer's view has none, since its rows move. */
    int error;
};

struct store {
    MDB_env *environment;
    MDB_dbi tables[TABLE_COUNT];
    struct store_view reading;
    struct store_view writing;
};

static MDB_val to_lmdb(struct bytes bytes)
{
    return (MDB_val){.mv_size = bytes.length, .mv_data = (void *)bytes.data};
}

static struct bytes from_lmdb(MDB_val value)
{
    return bytes_of(value.mv_data, value.mv_size);
}

static uint32_t checksum(struct bytes key, struct bytes value)
{
    return (uint32_t)bytes_hash(value, bytes_hash(key, 0));
}

/* Marks a new store with this build's format, and refuses a store of any other. */
static int check_format(MDB_txn *transaction, enum store_access access)
{
    MDB_dbi root;
    MDB_stat statistics;
    MDB_val key = to_lmdb(BYTES("format"));
    MDB_val format = to_lmdb(BYTES(STORE_FORMAT));
    int error = mdb_dbi_open(transaction, NULL, 0, &root);
    if (error || (error = mdb_stat(transaction, root, &statistics)))
        return error;
    if (access == STORE_WRITE && !statistics.ms_entries)
        return mdb_put(transaction, root, &key, &format, 0);
    if ((error = mdb_get(transaction, root, &key, &format)))
        return error;
    return bytes_equal(from_lmdb(format), BYTES(STORE_FORMAT)) ? 0 : MDB_VERSION_MISMATCH;
}

static int open_tables(struct store *store, enum store_access access)
{
    MDB_txn *transaction;
    int error = mdb_txn_begin(store->environment, NULL, access == STORE_READ ? MDB_RDONLY : 0, &transaction);
    if (error)
        return error;
    error = check_format(transaction, access);
    for (size_t i = 0; !error && i < TABLE_COUNT; i++)
        error = mdb_dbi_open(transaction, table_names[i], access == STORE_READ ? 0 : MDB_CREATE, &store->tables[i]);
    if (!error)
        return mdb_txn_commit(transaction);
    mdb_txn_abort(transaction);
    return error;
}

static int open_view(struct store *store, struct store_view *view, unsigned flags)
{
    *view = (struct store_view){0};
    view->error = mdb_txn_begin(store->environment, NULL, flags, &view->transaction);
    for (size_t i = 0; !view->error && i < TABLE_COUNT; i++)
        view->error = mdb_cursor_open(view->transaction, store->tables[i], &view->cursors[i]);
    return view->error;
}

static int open_environment(struct store *store, const char *directory, enum store_access access)
{
    int error = mdb_env_create(&store->environment);
    if (error)
        return error;
    mdb_env_set_mapsize(store->environment, MAP_SIZE);
    mdb_env_set_maxdbs(store->environment, TABLE_COUNT);
    mdb_env_set_maxreaders(store->environment, MAX_READERS);
    if ((error =
             mdb_env_open(store->environment, directory, MDB_NOTLS | (access == STORE_READ ? MDB_RDONLY : 0), 0600)))
        return error;
    mdb_reader_check(store->environment, NULL);
    if ((error = open_tables(store, access)) || (error = open_view(store, &store->reading, MDB_RDONLY)))
        return error;
    store_view_end(store);
    return (store->reading.memo = memo_create()) ? 0 : ENOMEM;
}

static bool means_damage(int error)
{
    switch (error) {
    case MDB_CORRUPTED:
    case MDB_CURSOR_FULL:
    case MDB_INCOMPATIBLE:
    case MDB_INVALID:
    case MDB_NOTFOUND:
    case MDB_PAGE_NOTFOUND:
    case MDB_VERSION_MISMATCH:
    case ENOENT:
    case EBADF: /* A reader found the file empty, and could not write its first pages. */
        return true;
    default:
        return false;
    }
}

enum store_status store_open(const char *directory, enum store_access access, struct store **store)
{
    *store = calloc(1, sizeof **store);
    int error = *store ? open_environment(*store, directory, access) : ENOMEM;
    if (!error)
        return STORE_OK;
    log_error("cannot open the store in %s: %s", directory,
              error == MDB_VERSION_MISMATCH ? "it has another format" : mdb_strerror(error));
    if (*store)
        store_close(*store);
    *store = NULL;
    return means_damage(error) ? STORE_DAMAGED : STORE_UNAVAILABLE;
}

void store_close(struct store *store)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        mdb_cursor_close(store->reading.cursors[i]);
    mdb_txn_abort(store->reading.transaction);
    memo_destroy(store->reading.memo);
    mdb_env_close(store->environment);
    free(store);
}

bool store_discard(const char *directory)
{
    static const char *const files[] = {"data.mdb", "lock.mdb"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", directory, files[i]);
        if (unlink(path) != 0 && errno != ENOENT) {
            log_error("cannot delete %s: %s", path, strerror(errno));
            return false;
        }
    }
    return true;
}

const struct store_view *store_view_begin(struct store *store)
{
    struct store_view *view = &store->reading;
    if (mdb_txn_renew(view->transaction) != 0)
        return NULL;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        mdb_cursor_renew(view->transaction, view->cursors[i]);
    memo_enter_generation(view->memo, store_view_generation(view));
    return view;
}

void store_view_end(struct store *store)
{
    mdb_txn_reset(store->reading.transaction);
}

uint64_t store_view_generation(const struct store_view *view)
{
    return mdb_txn_id(view->transaction);
}

static _Noreturn void give_up(int error)
{
    log_error("cannot go on with the store: %s", mdb_strerror(error));
    abort();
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
        give_up(error ? error : MDB_CORRUPTED);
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

const struct store_view *store_begin(struct store *store)
{
    /* A server that died in mid-view would keep old pages from ever being used again. */
    mdb_reader_check(store->environment, NULL);
    open_view(store, &store->writing, 0);
    return &store->writing;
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

const char *store_commit(struct store *store)
{
    struct store_view *view = &store->writing;
    if (view->error)
        mdb_txn_abort(view->transaction);
    else
        view->error = mdb_txn_commit(view->transaction);
    /* After a panic LMDB refuses all work until it is opened again. */
    if (view->error == MDB_PANIC || means_damage(view->error))
        give_up(view->error);
    return view->error ? mdb_strerror(view->error) : NULL;
}
