/* The running edge's side of a hand-over. It deals with one successor at a time, and kills one that takes too long. */
#pragma once

#include "handover/message.h"
#include "handover/seats.h"
#include "packet/path.h"

#include <sys/types.h>

/* Zero it, and set all up to `loop`. */
struct incumbent {
    void (*on_yield)(struct incumbent *incumbent);  /* Must end control. */
    void (*on_resume)(struct incumbent *incumbent); /* After a yield to a successor that has failed. */
    void (*on_relief)(struct incumbent *incumbent, pid_t successor, uint32_t drain_seconds);
    struct seats *seats;
    const struct packet_path *packets;
    size_t shares;
    struct loop *loop;

    struct watch entrance;
    struct watch channel;
    pid_t successor; /* 0 unless one is connected. */
    enum handover_kind awaited;
    uint32_t drain_seconds;
    struct timer deadline;
    struct timer sweep;
};

/* Fails with errno set. The socket is the estate's, and is dropped before `on_relief`. */
bool incumbent_start(struct incumbent *incumbent, int listening_socket);

/* Gives up on a successor, if there is one, and sends it this signal. */
void incumbent_dismiss(struct incumbent *incumbent, int signal);

/* In a child. */
void incumbent_leave(const struct incumbent *incumbent);
