#include "peers/verdicts.h"

#include "store/roster.h"

#include <stdatomic.h>
#include <sys/mman.h>

/* A slot is the hash of a name, with the verdict in its lowest bits. */
#define VERDICT_BITS UINT64_C(3)

static struct verdict_table {
    _Atomic uint64_t revision;
    _Atomic size_t count;
    _Atomic uint64_t slots[MAX_PEERS];
} * table;

static struct bytes this_edge;

bool verdicts_create(const char *own_name)
{
    this_edge = bytes_of_text(own_name);
    void *memory = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    table = memory == MAP_FAILED ? NULL : memory;
    return table;
}

void verdicts_stop_writing(void)
{
    if (mprotect(table, sizeof *table, PROT_READ) != 0)
        verdicts_leave();
}

void verdicts_leave(void)
{
    if (table)
        munmap(table, sizeof *table);
    table = NULL;
}

bool peer_is_this_edge(struct bytes name)
{
    return bytes_equal_ignoring_case(name, this_edge);
}

uint64_t verdicts_revision(void)
{
    return table ? atomic_load_explicit(&table->revision, memory_order_acquire) : 0;
}

static uint64_t key_of(struct bytes name)
{
    return bytes_hash(name, 0) & ~VERDICT_BITS;
}

enum peer_verdict verdict_of(size_t place, struct bytes name)
{
    size_t count = table ? table->count : 0;
    if (!count || count > MAX_PEERS)
        return PEER_UNKNOWN;
    uint64_t key = key_of(name);
    /* Outwards, since an edge that comes or goes moves the others by one place. */
    for (size_t distance = 0; distance <= count / 2; distance++) {
        uint64_t near[] = {table->slots[(place + distance) % count], table->slots[(place + count - distance) % count]};
        for (size_t i = 0; i < COUNT_OF(near); i++)
            if ((near[i] & ~VERDICT_BITS) == key)
                return near[i] & VERDICT_BITS;
    }
    return PEER_UNKNOWN;
}

void verdict_set(size_t place, struct bytes name, enum peer_verdict verdict)
{
    uint64_t slot = key_of(name) | verdict;
    if (atomic_exchange(&table->slots[place], slot) != slot)
        table->revision++;
}

void verdicts_set_count(size_t count)
{
    if (atomic_exchange(&table->count, count) != count)
        table->revision++;
}
