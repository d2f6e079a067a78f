#include "store/store.h"

#include "base/log.h"
#include "store/format.h"
#include "store/handles.h"
#include "store/size.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Address space, not memory or disk: the file grows as it fills. */
#define MAP_SIZE ((size_t)STORE_GIB << 30)

enum {
    MAX_READERS = 2048
};

static const char *const table_names[TABLE_COUNT] = {"scopes", "entries", "claims", "keyring"};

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

static int begin(struct store *store, unsigned flags, MDB_txn **transaction)
{
    int error = mdb_txn_begin(store->environment, NULL, flags, transaction);
    if (error || !store->pin)
        return error;
    mdb_txn_reset(*transaction);
    if ((error = pin_renew(store->pin, *transaction))) {
        mdb_txn_abort(*transaction);
        *transaction = NULL;
    }
    return error;
}

static int open_tables(struct store *store, enum store_access access)
{
    MDB_txn *transaction;
    int error = begin(store, access == STORE_READ ? MDB_RDONLY : 0, &transaction);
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
    view->error = begin(store, flags, &view->transaction);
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
    unsigned flags = MDB_NOTLS | (access == STORE_READ ? MDB_RDONLY : 0) | (store->pin ? MDB_NOLOCK : 0);
    if ((error = mdb_env_open(store->environment, directory, flags, 0600)))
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

static enum store_status open_with(const char *directory, enum store_access access, struct store_pin *pin,
                                   struct store **store)
{
    if ((*store = calloc(1, sizeof **store)))
        (*store)->pin = pin;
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

enum store_status store_open(const char *directory, enum store_access access, struct store **store)
{
    return open_with(directory, access, NULL, store);
}

enum store_status store_open_pinned(const char *directory, struct store_pin *pin, struct store **store)
{
    return open_with(directory, STORE_READ, pin, store);
}

bool store_heed_pins(struct store *store, const struct store_pins *pins)
{
    return (store->keeper = pin_keeper_create(store->environment, *pins)) != NULL;
}

void store_close(struct store *store)
{
    if (store->pin)
        pin_release(store->pin);
    pin_keeper_destroy(store->keeper);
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

static bool renew_view(struct store *store, struct store_view *view)
{
    mdb_txn_reset(view->transaction);
    view->error = store->pin ? pin_renew(store->pin, view->transaction) : mdb_txn_renew(view->transaction);
    for (size_t i = 0; !view->error && i < TABLE_COUNT; i++)
        mdb_cursor_renew(view->transaction, view->cursors[i]);
    return !view->error;
}

const struct store_view *store_view_begin(struct store *store)
{
    struct store_view *view = &store->reading;
    bool is_current = store->pin && !view->error && pin_resume(store->pin, view->transaction);
    if (!is_current && !renew_view(store, view))
        return NULL;
    memo_enter_generation(view->memo, store_view_generation(view));
    return view;
}

void store_view_end(struct store *store)
{
    /* Only its pin holds a server's pages, so its transaction and cursors can stay for the next view. */
    if (store->pin)
        pin_release(store->pin);
    else
        mdb_txn_reset(store->reading.transaction);
}

uint64_t store_view_generation(const struct store_view *view)
{
    return mdb_txn_id(view->transaction);
}

void store_give_up(int error)
{
    log_error("cannot go on with the store: %s", mdb_strerror(error));
    abort();
}

const struct store_view *store_begin(struct store *store)
{
    /* A keyholder that died in mid-view would keep old pages from ever being used again. */
    mdb_reader_check(store->environment, NULL);
    store->writing = (struct store_view){.error = store->keeper ? pin_keeper_update(store->keeper) : 0};
    if (!store->writing.error)
        open_view(store, &store->writing, 0);
    return &store->writing;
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
        store_give_up(view->error);
    return view->error ? mdb_strerror(view->error) : NULL;
}
