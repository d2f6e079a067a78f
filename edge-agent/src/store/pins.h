/*
 * How servers read the store without LMDB's lock file. That holds the writer's mutex, whose pointers the C library
 * follows and writes through, so whoever can write to the file can write to control's memory. A server instead shows
 * one number, the generation that it is reading, and control keeps a reader open in its stead.
 */
#pragma once

#include <lmdb.h>
#include <stdbool.h>
#include <stdint.h>

struct store_pin {
    _Alignas(64) _Atomic uint64_t generation; /* 0 between views. Control takes it for any number at all. */
};

/* One for each server, and one for the prober. */
struct store_pins {
    struct store_pin *items;
    size_t count;
};

/* In memory that children share. Fails with errno set. */
bool store_pins_create(struct store_pins *pins, size_t count);

/* As mdb_txn_renew. The transaction's pages stay as they are until pin_release. */
int pin_renew(struct store_pin *pin, MDB_txn *transaction);
void pin_release(struct store_pin *pin);

/* Pins a transaction that was released but not reset. Fails if there has been a commit since: then renew it. */
bool pin_resume(struct store_pin *pin, MDB_txn *transaction);

/* The writer's side. */
struct pin_keeper;

/* Gives views that began under an earlier writer a moment to end. NULL when memory runs out. */
struct pin_keeper *pin_keeper_create(MDB_env *environment, struct store_pins pins);
void pin_keeper_destroy(struct pin_keeper *keeper);

/* Before each write: keeps the newest generation and those still pinned, and no other. Returns LMDB's error. */
int pin_keeper_update(struct pin_keeper *keeper);
