#include "balancing/findings.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/random.h>

/* With all the origins that a prober watches, one bucket in a million is full. */
enum {
    BUCKETS = 8192,
    WAYS = 16,
};

union summary {
    struct {
        struct check_result last;
        uint8_t state;
    };
    uint64_t word;
};

_Static_assert(sizeof(union summary) == sizeof(uint64_t), "a summary is read and written at once");

struct bucket {
    _Atomic uint64_t keys[WAYS];
    _Atomic uint64_t summaries[WAYS];
    _Atomic uint64_t times[WAYS];
};

static struct finding_table {
    bool is_used; /* Until it is, nothing reads the rest, which then takes no memory. */
    struct bucket buckets[BUCKETS];
} * table;

/* Secret, so that no tenant can fill a neighbour's bucket. */
static uint64_t seed;

bool findings_create(void)
{
    void *memory = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    table = memory == MAP_FAILED ? NULL : memory;
    return table && getrandom(&seed, sizeof seed, 0) == sizeof seed;
}

void findings_stop_writing(void)
{
    if (mprotect(table, sizeof *table, PROT_READ) != 0)
        findings_leave();
}

void findings_leave(void)
{
    munmap(table, sizeof *table);
    table = NULL;
}

static struct bucket *bucket_of(uint64_t key)
{
    return &table->buckets[bytes_hash(bytes_of(&key, sizeof key), seed) % BUCKETS];
}

/* WAYS if it is not there. */
static size_t way_of(struct bucket *bucket, uint64_t key)
{
    size_t way = 0;
    while (way < WAYS && atomic_load(&bucket->keys[way]) != key)
        way++;
    return way;
}

struct finding finding_of(uint64_t key)
{
    struct bucket *bucket = table ? bucket_of(key) : NULL;
    size_t way = bucket ? way_of(bucket, key) : WAYS;
    if (way == WAYS)
        return (struct finding){0};
    union summary summary = {.word = atomic_load(&bucket->summaries[way])};
    struct finding finding = {summary.state, summary.last, atomic_load(&bucket->times[way])};
    return atomic_load(&bucket->keys[way]) == key ? finding : (struct finding){0};
}

void finding_keep(uint64_t key, const struct finding *finding)
{
    struct bucket *bucket = bucket_of(key);
    size_t way = way_of(bucket, key);
    if (way == WAYS && (way = way_of(bucket, 0)) == WAYS)
        return;
    table->is_used = true;
    union summary summary = {.word = 0};
    summary.last = finding->last;
    summary.state = (uint8_t)finding->state;
    atomic_store(&bucket->summaries[way], summary.word);
    atomic_store(&bucket->times[way], finding->checked_at);
    atomic_store(&bucket->keys[way], key);
}

void finding_forget(uint64_t key)
{
    struct bucket *bucket = bucket_of(key);
    size_t way = way_of(bucket, key);
    if (way < WAYS)
        atomic_store(&bucket->keys[way], 0);
}

void findings_forget_unless(bool (*is_wanted)(uint64_t key, void *context), void *context)
{
    for (struct bucket *bucket = table->buckets; table->is_used && bucket < table->buckets + BUCKETS; bucket++) {
        for (size_t way = 0; way < WAYS; way++) {
            uint64_t key = atomic_load(&bucket->keys[way]);
            if (key && !is_wanted(key, context))
                atomic_store(&bucket->keys[way], 0);
        }
    }
}
