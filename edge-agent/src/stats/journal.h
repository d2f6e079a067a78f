/*
 * The memory through which each server's records reach control, and from there a worker.
 *
 * A ring has one writer and one reader, and neither ever waits. Its bytes are fields of a Records message, so any run
 * of whole records is a message too, and control passes it on unread. Records stay until a worker says that it has
 * stored them. Positions count bytes from the edge's start, and outlive a server or a control that dies.
 */
#pragma once

#include "base/arena.h"
#include "proto/events.pb-c.h"
#include "stats/watches.h"

/* In the order in which they are collected. Each has a ring of its own, so that none crowds out another. */
enum record_kind {
    RECORD_TALLY,
    RECORD_USAGE,
    RECORD_EVENT,
    RECORD_SAMPLE,
    RECORD_TOPS,
    RECORD_TAIL,
    RECORD_LOG, /* For the logger, and no worker. */
    RECORD_KINDS,
    COLLECTED_KINDS = RECORD_LOG,
};

enum {
    JOURNAL_RUN_SIZE = 16
};

/* One for each server. */
struct journals;
struct journal;

/* In memory that children share. NULL on failure, with errno set. */
struct journals *journals_create(size_t cores);

/* The same from mappings of journal_size() bytes, which it takes over. Zeroes are an empty journal. */
struct journals *journals_gather(const uint8_t run[static JOURNAL_RUN_SIZE], struct journal *const *items,
                                 size_t count);
size_t journal_size(void);

/* Unmaps them all, in a child that has no use for them. */
void journals_destroy(struct journals *journals);

struct journal *journals_at(const struct journals *journals, size_t core);

/* For a server: gives its own, and unmaps the others. */
struct journal *journals_keep_one(struct journals *journals, size_t core);

/* Control's side, which trusts nothing that a server can write. It also posts the watches. NULL without memory. */
Selvedge__Collected *journals_collect(struct journals *journals, const Selvedge__Collect *request, struct arena *arena);

/* The logger's side, which trusts no more. Copies all that a ring holds, and releases it. Empty without memory. */
struct bytes journal_take(struct journal *journal, enum record_kind kind, struct arena *arena);

/* Requests for which RECORD_LOG had no room. The server adds to it, and the logger takes it away. */
_Atomic uint64_t *journal_unlogged(struct journal *journal);

/* The server's side. */
const struct watch_board *journal_watches(const struct journal *journal);

struct ring_state {
    uint64_t written;
    uint64_t released;
    size_t room;
    size_t size;
};

struct ring_state journal_state(const struct journal *journal, enum record_kind kind);

/* Writes all of it, or nothing if there is no room. */
bool journal_append(struct journal *journal, enum record_kind kind, struct bytes record);
