/* Moves objects between memory and the file, a stride at a time. */
#pragma once

#include "cache/storage/catalog.h"

enum save_outcome {
    SAVE_DONE, /* For now. */
    SAVE_UNFINISHED,
    SAVE_FAILED, /* With errno set. */
};

/* Brings the file a step closer to what the slot holds. Without `may_add` it only forgets. */
enum save_outcome transfer_save(struct catalog *catalog, uint32_t slot, bool may_add);

/* Brings a page into memory, with those that follow it. If the copy cannot be read, drops it and fails with errno set.
 */
bool transfer_load(struct catalog *catalog, uint32_t slot, uint64_t tag);
