/* A cache whose servers and disk take turns in one process, and objects whose every byte can be checked. */
#pragma once

#include "cache/storage/disk.h"

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    RIG_SERVERS = 3,
};

/* Zero it, and set the sizes. */
struct rig {
    struct cache_sizes sizes;
    char directory[32];
    char path[48];
    struct loop *loop;
    struct cache_region *region;
    struct cache *cache; /* Server 0. */
    struct cache_disk *disk;
    struct timer wake;
    struct cache_waiter waiter;
    bool is_woken;
};

/* It serves as the object's head too. */
struct sample {
    uint32_t zone;
    uint32_t name;
    uint32_t version;
    uint32_t length;
};

enum finding {
    FOUND_NOTHING,
    FOUND_WHOLE,
    FOUND_PART, /* It had a head, and then its body was gone. */
};

/* Starts the edge, on the file that the last one left. */
void rig_start(struct rig *rig);
void rig_start_without_disk(struct rig *rig);

/* As if the whole edge were killed. */
void rig_stop(struct rig *rig);
void rig_destroy(struct rig *rig);

void rig_start_disk(struct rig *rig);
void rig_kill_disk(struct rig *rig);

/* For a forked process, which must not share its parent's loop. */
void rig_take_own_loop(struct rig *rig);

/* Turns the loop until the waiter is woken. */
void rig_wait(struct rig *rig);

struct cache_key rig_key(struct rig *rig, struct sample sample);

/* Up to 64 KiB of the body. */
struct bytes sample_bytes(struct sample sample, uint64_t offset, size_t most);

/* Claims the key, and writes the head but no length. */
bool rig_begin(struct rig *rig, struct sample sample, struct cache_fill *fill);

/* Writes on, in uneven pieces, until the body has `length`. */
bool rig_write(struct rig *rig, struct sample sample, struct cache_fill *fill, uint64_t length);
bool rig_store(struct rig *rig, struct sample sample);

/* Reads from `offset` to the end, and aborts on a wrong byte. Tells how it ended, and where. */
enum cache_status rig_read(struct rig *rig, const struct cache_object *object, struct sample sample, uint64_t *offset);

/* Reads whatever the sample's key has, aborts if it is wrong, and sets the sample's version and length. */
enum finding rig_look_up(struct rig *rig, struct sample *sample);

/* Whether just this is found, whole. */
bool rig_has(struct rig *rig, struct sample sample);
