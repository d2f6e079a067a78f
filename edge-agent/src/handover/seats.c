#include "handover/seats.h"

#include "handover/estate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>

enum {
    PINS_OF_A_SEAT = 2
};

/* Such a lock is the process's own: neither children nor a successor get it with the descriptor. */
static struct flock lock_on(size_t first, size_t count)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)first, .l_len = (off_t)count};
}

static bool are_held_by_others(const struct seats *seats, size_t first, size_t count)
{
    struct flock lock = lock_on(first, count);
    return seats->locks >= 0 && (fcntl(seats->locks, F_GETLK, &lock) != 0 || lock.l_type != F_UNLCK);
}

static bool is_own(const struct seats *seats, size_t seat)
{
    for (size_t core = 0; core < seats->cores; core++)
        if (seats->own[core] == seat)
            return true;
    return false;
}

static bool is_free(const struct seats *seats, size_t seat)
{
    return !is_own(seats, seat) && !are_held_by_others(seats, seat, 1);
}

static void release_pins(const struct seats *seats, size_t seat)
{
    for (size_t i = 0; i < PINS_OF_A_SEAT; i++)
        pin_release(&seats->pins.items[PINS_OF_A_SEAT * seat + i]);
}

static bool add_seat(struct seats *seats)
{
    if (seats->count == MAX_SEATS) {
        errno = EUSERS;
        return false;
    }
    char label[32];
    snprintf(label, sizeof label, "journal %zu", seats->count);
    if (!(seats->journals[seats->count] = estate_map(label, journal_size(), NULL, NULL)))
        return false;
    seats->count++;
    return true;
}

bool seats_provide(struct seats *seats, size_t wanted)
{
    for (size_t seat = 0; wanted; seat++) {
        if (seat == seats->count && !add_seat(seats))
            return false;
        wanted -= is_free(seats, seat);
    }
    return true;
}

/* Children could write to it if it lay beside the pins. */
static bool share_run(struct seats *seats)
{
    bool is_new;
    uint8_t *run = estate_map("run", sizeof seats->run, &is_new, NULL);
    if (!run || (is_new && getrandom(run, sizeof seats->run, 0) != sizeof seats->run))
        return false;
    memcpy(seats->run, run, sizeof seats->run);
    return munmap(run, sizeof seats->run) == 0;
}

static bool open_seats(struct seats *seats)
{
    seats->pins.count = (size_t)PINS_OF_A_SEAT * MAX_SEATS;
    seats->pins.items = estate_map("pins", seats->pins.count * sizeof *seats->pins.items, NULL, &seats->locks);
    if (!seats->pins.items || !share_run(seats))
        return false;
    for (size_t inherited = estate_count_inherited("journal "); seats->count < inherited;)
        if (!add_seat(seats))
            return false;
    return true;
}

bool seats_take(struct seats *seats, size_t cores)
{
    if (!open_seats(seats) || !seats_provide(seats, cores))
        return false;
    for (size_t seat = 0; seat < seats->count && seats->cores < cores; seat++) {
        struct flock lock = lock_on(seat, 1);
        if (seats->locks >= 0 && fcntl(seats->locks, F_SETLK, &lock) != 0)
            continue;
        release_pins(seats, seat);
        seats->own[seats->cores++] = seat;
    }
    return seats->cores == cores;
}

bool seats_have_other_holders(const struct seats *seats)
{
    return are_held_by_others(seats, 0, MAX_SEATS);
}

void seats_sweep(struct seats *seats)
{
    for (size_t seat = 0; seat < seats->count; seat++) {
        const struct store_pin *pins = &seats->pins.items[PINS_OF_A_SEAT * seat];
        if ((pins[0].generation || pins[1].generation) && is_free(seats, seat))
            release_pins(seats, seat);
    }
}

struct store_pin *seats_server_pin(const struct seats *seats, size_t core)
{
    return &seats->pins.items[PINS_OF_A_SEAT * seats->own[core]];
}

struct store_pin *seats_prober_pin(const struct seats *seats)
{
    return seats_server_pin(seats, 0) + 1;
}

struct journals *seats_keep_journals(struct seats *seats, bool keeps_all)
{
    if (keeps_all)
        return journals_gather(seats->run, seats->journals, seats->count);
    struct journal *own[MAX_CORES];
    for (size_t core = 0; core < seats->cores; core++) {
        own[core] = seats->journals[seats->own[core]];
        seats->journals[seats->own[core]] = NULL;
    }
    for (size_t seat = 0; seat < seats->count; seat++)
        if (seats->journals[seat])
            munmap(seats->journals[seat], journal_size());
    return journals_gather(seats->run, own, seats->cores);
}
