#include "balancing/draw.h"

#include "base/bytes.h"

#include <math.h>

/* Exponentially distributed with the weight as its rate, so the chance to be the first is the share of the weight. */
static double arrival_of(const struct contender *contender, uint64_t dice)
{
    uint64_t pair[] = {contender->identity, dice};
    double uniform = (double)((bytes_hash(bytes_of(pair, sizeof pair), 0) >> 11) + 1) * 0x1p-53;
    return -log(uniform) / contender->weight;
}

size_t draw_winner(const struct contender *contenders, size_t count, uint64_t dice)
{
    size_t winner = count;
    double least_burden = INFINITY;
    double first_arrival = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!contenders[i].weight)
            continue;
        double burden = (double)contenders[i].load / contenders[i].weight;
        if (burden > least_burden)
            continue;
        double arrival = arrival_of(&contenders[i], dice);
        if (burden < least_burden || arrival < first_arrival) {
            winner = i;
            least_burden = burden;
            first_arrival = arrival;
        }
    }
    return winner;
}
