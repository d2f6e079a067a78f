/* The edge's copy of its configuration: one LMDB database, written by control and read by the servers. */
#pragma once

#include "base/bytes.h"

enum {
    STORE_ID_SIZE = 16
};

struct store;
struct store_pin;
struct store_pins;

/* The store as it was at one moment. Whatever is read through a view is valid until that view ends. */
struct store_view;

enum store_access {
    STORE_READ,
    STORE_WRITE, /* Creates the store if there is none. */
};

enum store_status {
    STORE_OK,
    STORE_DAMAGED,     /* Or of another format. It must be discarded. */
    STORE_UNAVAILABLE, /* As for lack of permission or space. */
};

/* Logs why it fails. A store must not be carried across a fork. */
enum store_status store_open(const char *directory, enum store_access access, struct store **store);
void store_close(struct store *store);

/* For a reader that is not trusted, which can then write to none of the store's files. The writer must heed its pin. */
enum store_status store_open_pinned(const char *directory, struct store_pin *pin, struct store **store);
bool store_heed_pins(struct store *store, const struct store_pins *pins);

/* Deletes the store's files. No process may have them open. */
bool store_discard(const char *directory);

/*
 * Sees everything acknowledged so far, without a lock, an allocation or a system call. A store has one view at a time:
 * end it before returning to the event loop. NULL if the store cannot be read.
 */
const struct store_view *store_view_begin(struct store *store);
void store_view_end(struct store *store);

/* Never 0. Two views with the same generation see the same content. */
uint64_t store_view_generation(const struct store_view *view);
