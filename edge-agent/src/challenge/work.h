/*
 * The proof of work. A solution is the puzzle and WORK_PARTS ascending numbers of four bytes, all in hex. The SHA-256
 * of the puzzle with any one of the numbers starts with WORK_BITS zeros. Many small parts take a steadier time than
 * one large one would.
 */
#pragma once

#include "challenge/stamp.h"

enum {
    WORK_PARTS = 16,
    WORK_BITS = 15,
    PUZZLE_LIFETIME_SECONDS = 300,
};

struct solution {
    uint8_t puzzle[STAMP_SIZE];
    uint8_t numbers[WORK_PARTS][4];
};

bool solution_parse(struct bytes text, struct solution *solution);
bool solution_is_right(const struct solution *solution);
