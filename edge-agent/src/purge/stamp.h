#pragma once

#include <stdint.h>

/* What an object remembers of its zone's purges, also on disk. It is taken before the object's fetch begins. */
struct purge_stamp {
    uint64_t lineage; /* See purge/lineage.h. */
    uint64_t fetched;
    uint64_t checked; /* No purge up to this one fits the object's key or tags. Any value it ever had stays true. */
};
