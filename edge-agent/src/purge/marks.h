/* A zone's marks as the store holds them. The body of one is its stamp and its floor, in eight bytes each. */
#pragma once

#include "base/writer.h"
#include "purge/stamp.h"
#include "purge/subjects.h"
#include "store/store.h"

struct purge_mark {
    uint64_t stamp;
    uint64_t floor;
};

/* Why an edge must refuse it, or NULL. */
const char *purge_mark_fault(struct bytes subject, const Selvedge__PurgeMark *mark);

void encode_purge_mark(struct writer *writer, const Selvedge__PurgeMark *mark);
struct purge_mark decode_purge_mark(struct bytes body);

/* All zero if there is none. */
struct purge_mark purge_find_mark(const struct store_view *view, const uint8_t *zone_id, struct bytes subject);

/* For an object whose fetch begins now. */
struct purge_stamp purge_present_stamp(const struct store_view *view, const uint8_t *zone_id);

enum {
    MAX_PURGE_ALIASES = 2
};

/* An object, and the request that has found it. */
struct purge_question {
    const uint8_t *zone_id;
    struct bytes host;
    struct bytes target; /* As in the object's key. */
    struct bytes tags;   /* With commas between them. */
    /* The request's other targets, as before a rewrite. They are not the same for all who find the object. */
    struct bytes aliases[MAX_PURGE_ALIASES];
    size_t alias_count;
};

/* If nothing fits, it raises `stamp->checked`. What it cannot tell for lack of memory counts as purged. */
bool purge_fits(const struct store_view *view, const struct purge_question *question, struct purge_stamp *stamp);
