/* What store.c and tables.c share. */
#pragma once

#include "store/memo.h"
#include "store/pins.h"
#include "store/tables.h"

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
    struct store_pin *pin;     /* A server's. */
    struct pin_keeper *keeper; /* Control's. */
};

static inline MDB_val to_lmdb(struct bytes bytes)
{
    return (MDB_val){.mv_size = bytes.length, .mv_data = (void *)bytes.data};
}

static inline struct bytes from_lmdb(MDB_val value)
{
    return bytes_of(value.mv_data, value.mv_size);
}

_Noreturn void store_give_up(int error);
