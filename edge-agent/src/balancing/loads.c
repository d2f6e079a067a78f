#include "balancing/loads.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/random.h>

enum {
    BUCKETS = 8192,
    WAYS = 8,
    LOADS = BUCKETS * WAYS,
};

struct trouble {
    _Atomic uint32_t failures; /* In a row. */
    _Atomic uint32_t cause;
    _Atomic uint64_t rests_until;
    _Atomic uint64_t worked_at;
};

struct load {
    _Alignas(64) _Atomic uint32_t outstanding;
    _Atomic uint64_t used_at;
    struct trouble troubles[CHANNEL_COUNT];
};

/* One server's part of each `outstanding`. It rises first and falls last, so a death never leaves a count too high. */
struct ledger {
    bool is_used;
    _Atomic uint32_t counts[LOADS];
};

static struct load_table {
    _Atomic uint64_t keys[LOADS];
    struct load loads[LOADS];
    struct ledger ledgers[];
} * table;

static size_t table_size;
static struct ledger *ledger;
static uint64_t seed;

bool loads_create(size_t cores)
{
    table_size = sizeof *table + cores * sizeof(struct ledger);
    void *memory = mmap(NULL, table_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    table = memory == MAP_FAILED ? NULL : memory;
    return table && getrandom(&seed, sizeof seed, 0) == sizeof seed;
}

void loads_stop_writing(void)
{
    if (mprotect(table, table_size, PROT_READ) != 0)
        loads_leave();
}

void loads_leave(void)
{
    munmap(table, table_size);
    table = NULL;
    ledger = NULL;
}

static void subtract(_Atomic uint32_t *total, uint32_t count)
{
    uint32_t before = atomic_load(total);
    while (!atomic_compare_exchange_weak(total, &before, before > count ? before - count : 0))
        continue;
}

void loads_join(size_t core)
{
    ledger = &table->ledgers[core];
    for (size_t i = 0; ledger->is_used && i < LOADS; i++) {
        if (ledger->counts[i]) {
            subtract(&table->loads[i].outstanding, ledger->counts[i]);
            ledger->counts[i] = 0;
        }
    }
}

static size_t first_way_of(uint64_t key)
{
    return bytes_hash(bytes_of(&key, sizeof key), seed) % BUCKETS * WAYS;
}

struct load *load_find(uint64_t key)
{
    size_t first = first_way_of(key);
    for (size_t i = first; table && i < first + WAYS; i++)
        if (table->keys[i] == key)
            return &table->loads[i];
    return NULL;
}

/* Takes the place of the idle one that has been so the longest. */
static struct load *claim(uint64_t key)
{
    size_t first = first_way_of(key);
    size_t chosen = LOADS;
    for (size_t i = first; i < first + WAYS; i++)
        if (!table->loads[i].outstanding && (chosen == LOADS || table->loads[i].used_at < table->loads[chosen].used_at))
            chosen = i;
    if (chosen == LOADS)
        return NULL;
    struct load *load = &table->loads[chosen];
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++)
        load->troubles[channel].failures = 0;
    table->keys[chosen] = key;
    return load;
}

uint32_t load_outstanding(const struct load *load)
{
    return load ? load->outstanding : 0;
}

enum http_failure load_trouble(const struct load *load, enum origin_channel channel, uint64_t now)
{
    const struct trouble *trouble = load ? &load->troubles[channel] : NULL;
    bool rests = trouble && trouble->failures >= LOAD_FAILURES_IN_A_ROW && now < trouble->rests_until;
    return rests ? trouble->cause : FAILURE_NONE;
}

struct load *load_begin(uint64_t key, enum origin_channel channel, uint64_t now)
{
    struct load *load = ledger ? load_find(key) : NULL;
    if (!ledger || (!load && !(load = claim(key))))
        return NULL;
    ledger->is_used = true;
    ledger->counts[load - table->loads]++;
    load->outstanding++;
    atomic_store_explicit(&load->used_at, now, memory_order_relaxed);
    if (load->troubles[channel].failures >= LOAD_FAILURES_IN_A_ROW)
        load->troubles[channel].rests_until = now + LOAD_REST_MS;
    return load;
}

void load_end(struct load *load)
{
    if (!load)
        return;
    subtract(&load->outstanding, 1);
    ledger->counts[load - table->loads]--;
}

void load_note_success(struct load *load, enum origin_channel channel, uint64_t now)
{
    if (!load)
        return;
    atomic_store_explicit(&load->troubles[channel].failures, 0, memory_order_relaxed);
    atomic_store_explicit(&load->troubles[channel].worked_at, now, memory_order_relaxed);
}

void load_note_failure(struct load *load, enum origin_channel channel, enum http_failure failure, uint64_t began_at,
                       uint64_t now)
{
    if (!load || load->troubles[channel].worked_at > began_at)
        return;
    struct trouble *trouble = &load->troubles[channel];
    trouble->cause = failure;
    trouble->rests_until = now + LOAD_REST_MS;
    if (trouble->failures < LOAD_FAILURES_IN_A_ROW)
        trouble->failures++;
}
