#include "store/pins.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAUSE_US = 1000,
    MAX_PAUSES = 1000,
};

struct pin_keeper {
    MDB_env *environment;
    struct store_pins pins;
    size_t count;
    MDB_txn *readers[]; /* At most one for each pin, and the newest. */
};

bool store_pins_create(struct store_pins *pins, size_t count)
{
    void *items = mmap(NULL, count * sizeof *pins->items, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *pins = (struct store_pins){items, count};
    return items != MAP_FAILED;
}

/* A generation that is still the newest once its pin shows cannot have been let go. */
static uint64_t show(struct store_pin *pin, MDB_txn *transaction)
{
    uint64_t generation = mdb_txn_id(transaction);
    atomic_store_explicit(&pin->generation, generation, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst);
    return generation;
}

bool pin_resume(struct store_pin *pin, MDB_txn *transaction)
{
    uint64_t generation = show(pin, transaction);
    MDB_envinfo information;
    return mdb_env_info(mdb_txn_env(transaction), &information) == 0 && information.me_last_txnid == generation;
}

int pin_renew(struct store_pin *pin, MDB_txn *transaction)
{
    for (;;) {
        uint64_t expected = show(pin, transaction);
        int error = mdb_txn_renew(transaction);
        if (error)
            pin_release(pin);
        if (error || mdb_txn_id(transaction) == expected)
            return error;
        mdb_txn_reset(transaction);
    }
}

void pin_release(struct store_pin *pin)
{
    atomic_store_explicit(&pin->generation, 0, memory_order_release);
}

static bool is_behind(struct store_pin *pin, uint64_t newest)
{
    uint64_t generation = atomic_load(&pin->generation);
    return generation && generation < newest;
}

struct pin_keeper *pin_keeper_create(MDB_env *environment, struct store_pins pins)
{
    MDB_envinfo information = {0};
    mdb_env_info(environment, &information);
    for (size_t i = 0, pauses = 0; i < pins.count; i++)
        for (; pauses < MAX_PAUSES && is_behind(&pins.items[i], information.me_last_txnid); pauses++)
            usleep(PAUSE_US);

    struct pin_keeper *keeper = malloc(sizeof *keeper + (pins.count + 1) * sizeof(MDB_txn *));
    if (keeper)
        *keeper = (struct pin_keeper){environment, pins, 0};
    return keeper;
}

static void keep_first(struct pin_keeper *keeper, size_t count)
{
    while (keeper->count > count)
        mdb_txn_abort(keeper->readers[--keeper->count]);
}

void pin_keeper_destroy(struct pin_keeper *keeper)
{
    if (keeper)
        keep_first(keeper, 0);
    free(keeper);
}

int pin_keeper_update(struct pin_keeper *keeper)
{
    MDB_txn *newest;
    int error = mdb_txn_begin(keeper->environment, NULL, MDB_RDONLY, &newest);
    if (error)
        return error;
    atomic_thread_fence(memory_order_seq_cst);

    size_t pinned = 0;
    for (size_t i = 0; i < keeper->pins.count; i++) {
        uint64_t generation = atomic_load(&keeper->pins.items[i].generation);
        size_t found = pinned;
        while (found < keeper->count && mdb_txn_id(keeper->readers[found]) != generation)
            found++;
        if (found == keeper->count)
            continue;
        MDB_txn *reader = keeper->readers[found];
        keeper->readers[found] = keeper->readers[pinned];
        keeper->readers[pinned++] = reader;
    }
    keep_first(keeper, pinned);
    keeper->readers[keeper->count++] = newest;
    return 0;
}
