/*
 * The descriptors that pass from one edge to the next: sockets, locks and shared memory, each under a label. Whatever
 * opens such a thing first tries to claim the predecessor's, and then holds it here.
 */
#pragma once

#include "handover/message.h"
#include "process/sharer.h"

struct asset {
    char label[HANDOVER_TEXT_SIZE];
    int fd;
    uint32_t note;
    enum sharer keeper; /* The one child that keeps it open, if any. */
    size_t core;
};

struct assets {
    struct asset *items;
    size_t count;
};

/* From the predecessor. Fails without memory. */
bool estate_inherit(const char *label, int fd, uint32_t note);

/* -1 if the predecessor gave nothing of that label. `note` may be NULL. */
int estate_claim(const char *label, uint32_t *note);
size_t estate_count_inherited(const char *prefix);
void estate_close_unclaimed(void);

/* Fails with errno set: without memory, or if `fd` is -1. */
bool estate_hold(const char *label, int fd, enum sharer keeper, size_t core);

/*
 * Maps the predecessor's memory, or else new memory that is zeroed, and holds it. `is_new` and `fd` may be NULL. NULL
 * with errno set. Memory that the system will not give a descriptor, as under a limit on files' sizes, serves as well,
 * but then `fd` is -1, and this edge cannot hand over.
 */
void *estate_map(const char *label, size_t size, bool *is_new, int *fd);

/* Why this edge cannot hand over, as an error's number. Otherwise 0. */
int estate_obstacle(void);

struct assets estate_held(void);

/* These close what is held. */
void estate_drop(int fd);
void estate_drop_all_of(enum sharer keeper);

/* In a child: closes all but its own. */
void estate_keep(enum sharer sharer, size_t core);
