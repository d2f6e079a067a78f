#include "control/measure.h"

#include "floods/report.h"
#include "floods/watch.h"
#include "hot/keeper.h"
#include "packet/report.h"
#include "vitals/figures.h"

enum {
    MEASURE_EVERY_MS = 2000
};

struct measurer {
    struct timer timer;
    struct loop *loop;
    const struct control *control;
};

Selvedge__PacketReport *measure_packets(const struct control *control, bool with_zones, struct arena *arena)
{
    if (control->hot)
        hot_keeper_collect_hits(control->hot);
    Selvedge__PacketReport *report = control->filter ? packet_report_begin(control->filter, arena) : NULL;
    if (!report || !floods_report(control->flood_watch->floods, report, arena) ||
        !query_counts_report(control->query_counts, with_zones, report, arena))
        return NULL;
    report->hot_answers = control->hot ? control->hot->answer_count : 0;
    report->socket_drops = *control->socket_drops;
    return report;
}

static void copy_to_figures(const Selvedge__PacketReport *report)
{
    figure_set(&control_figures->xdp_answers, report->xdp_answers);
    figure_set(&control_figures->socket_drops, report->socket_drops);
    for (size_t i = 0; i < report->n_drops; i++)
        if ((size_t)report->drops[i]->reason < PACKET_DROP_REASONS)
            figure_set(&control_figures->drops[report->drops[i]->reason], report->drops[i]->packets);
}

static void on_timer(struct timer *timer)
{
    const struct measurer *measurer = CONTAINER_OF(timer, struct measurer, timer);
    struct arena arena = arena_with_limit(CONTROL_ARENA_LIMIT);
    const Selvedge__PacketReport *report = measure_packets(measurer->control, false, &arena);
    if (report)
        copy_to_figures(report);
    arena_clear(&arena);
    timer_start(measurer->loop, timer, MEASURE_EVERY_MS);
}

void measure_regularly(const struct control *control, struct loop *loop)
{
    static struct measurer measurer;
    measurer = (struct measurer){.timer.on_expiry = on_timer, .loop = loop, .control = control};
    timer_start(loop, &measurer.timer, 0);
}
