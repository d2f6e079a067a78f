#include "firewall/deeds.h"

struct deed {
    struct deed *next;
    uint64_t hash;
};

struct deeds {
    struct arena *arena;
    struct deed *chains[64];
};

struct deeds *deeds_create(struct arena *arena)
{
    struct deeds *deeds = arena_allocate(arena, sizeof *deeds);
    if (deeds)
        *deeds = (struct deeds){.arena = arena};
    return deeds;
}

bool deed_is_new(struct deeds *deeds, const void *doer, struct bytes what)
{
    if (!deeds)
        return true;
    uint64_t hash = bytes_hash(what, bytes_hash(bytes_of(&doer, sizeof doer), 0));
    struct deed **chain = &deeds->chains[hash % COUNT_OF(deeds->chains)];
    for (const struct deed *deed = *chain; deed; deed = deed->next)
        if (deed->hash == hash)
            return false;
    /* Without room it may be done twice, which is safer than never. */
    struct deed *deed = arena_allocate(deeds->arena, sizeof *deed);
    if (deed) {
        *deed = (struct deed){*chain, hash};
        *chain = deed;
    }
    return true;
}
