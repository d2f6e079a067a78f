#include "waf/inspection.h"

#include "waf/transform.h"

#include <sanitizer/asan_interface.h>

enum {
    MAX_MEMORY = 32 << 20,
    MAX_SCRATCH = 16 << 20,
    COST_OF_A_TRANSFORMATION = 10,
    COST_OF_A_HIT = 20,
};

void inspection_begin(struct inspection *inspection, const struct waf_plan *plan, int64_t budget)
{
    /* Member by member, since clearing the scratch would be a noticeable part of the whole. */
    inspection->set = plan->set;
    inspection->work = work_begin(budget);
    inspection->arena = arena_with_limit(MAX_MEMORY);
    inspection->running = plan->running;
    inspection->sparings = NULL;
    inspection->scratch_used = 0;
    inspection->more_scratch = arena_with_limit(MAX_SCRATCH);
    ASAN_POISON_MEMORY_REGION(inspection->scratch, SCRATCH_SIZE);
}

void inspection_end(struct inspection *inspection)
{
    arena_clear(&inspection->arena);
    arena_clear(&inspection->more_scratch);
    ASAN_UNPOISON_MEMORY_REGION(inspection->scratch, SCRATCH_SIZE);
}

static void *allocate_or_give_up(struct inspection *inspection, struct arena *arena, size_t size)
{
    void *piece = arena_allocate(arena, size);
    if (!piece)
        work_abandon(&inspection->work);
    return piece;
}

void *inspection_allocate(struct inspection *inspection, size_t size)
{
    return allocate_or_give_up(inspection, &inspection->arena, size);
}

void *scratch_allocate(struct inspection *inspection, size_t size)
{
    if (size > SCRATCH_SIZE - inspection->scratch_used)
        return allocate_or_give_up(inspection, &inspection->more_scratch, size);
    uint8_t *piece = inspection->scratch + inspection->scratch_used;
    inspection->scratch_used += (size + 15) & ~(size_t)15;
    ASAN_UNPOISON_MEMORY_REGION(piece, size);
    return piece;
}

void scratch_clear(struct inspection *inspection)
{
    ASAN_POISON_MEMORY_REGION(inspection->scratch, inspection->scratch_used);
    inspection->scratch_used = 0;
    arena_clear(&inspection->more_scratch);
}

struct bytes scratch_transform(struct inspection *inspection, unsigned kind, struct bytes text)
{
    if (!work_spend(&inspection->work, COST_OF_A_TRANSFORMATION + text.length / 2))
        return text;
    uint8_t *out = scratch_allocate(inspection, transformation_room(kind, text.length));
    return out ? bytes_of(out, transform(kind, text, out)) : text;
}

void add_hit(struct inspection *inspection, struct hits *hits, const struct value *value, struct bytes text)
{
    size_t copied = text.data == value->text.data ? 0 : text.length;
    work_spend(&inspection->work, COST_OF_A_HIT);
    struct hit *hit = inspection_allocate(inspection, sizeof *hit + copied);
    if (!hit)
        return;
    *hit = (struct hit){*value, bytes_of(copied ? memcpy(hit + 1, text.data, copied) : value->text.data, text.length),
                        NULL};
    *(hits->count++ ? &hits->last->next : &hits->first) = hit;
    hits->last = hit;
}

void inspection_remove(struct inspection *inspection, const struct removal *removal)
{
    if (!removal->fields.count) {
        mask_drop(&inspection->running, &removal->rules);
        return;
    }
    struct sparing *sparing = inspection_allocate(inspection, sizeof *sparing);
    if (!sparing)
        return;
    *sparing = (struct sparing){removal, inspection->sparings};
    inspection->sparings = sparing;
}
