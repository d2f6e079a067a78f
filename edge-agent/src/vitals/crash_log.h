/*
 * The latest crashes. The supervisor keeps them in memory that control reads, and in the file `crashes` in the store's
 * folder, which has the same layout and a fixed size. A checksum tells a damaged or half-written report from a whole
 * one.
 */
#pragma once

#include "vitals/figures.h"
#include "vitals/symbols.h"

enum {
    MAX_CRASH_REPORTS = 32,
    CRASH_ID_SIZE = 16,
};

/* Crashes that agree in all of this share a report. */
struct crash {
    char version[32];
    char build[48];
    char role[ROLE_NAME_SIZE];
    char signal[16]; /* Empty if it exited. */
    uint64_t exit_status;
    char backtrace[2048];
};

struct crash_report {
    uint64_t checksum; /* Of the rest. */
    uint64_t sequence; /* Higher in a report that changed later. */
    uint8_t id[CRASH_ID_SIZE];
    uint64_t count;
    uint64_t first_at; /* Seconds since 1970. */
    uint64_t last_at;
    struct crash crash;
};

/* In the supervisor. Fails with errno set, but not for anything wrong with the file. */
bool crash_log_open(int folder);

/* In a child: gives up the file, and the memory too unless it reads that. */
void crash_log_keep(bool is_reader);

void crash_log_add(const struct crash *crash);

/* Takes in what the file has gained, as from an edge that is draining after an upgrade. */
void crash_log_refresh(void);

/* Changes with any report. 0 while there is none. */
uint64_t crash_log_mark(void);

/* False if that place has no whole report. The copy's texts are printable and end. */
bool crash_log_read(size_t place, struct crash_report *copy);
