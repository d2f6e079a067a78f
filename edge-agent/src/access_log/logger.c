#include "access_log/logger.h"

#include "access_log/json.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/unpack.h"

#include <errno.h>

enum {
    ARENA_LIMIT = 256 << 20
};

static void note_result(struct logger *logger, bool is_written)
{
    const char *directory = logger->file.options->directory;
    if (!is_written && !logger->is_failing)
        log_error("cannot write the access log in %s, so its lines are dropped: %s", directory, strerror(errno));
    else if (is_written && logger->is_failing)
        log_info("writing the access log in %s again", directory);
    logger->is_failing = !is_written;
}

/* Deals with as many lines as make one batch, and gives their number. */
static size_t write_batch(struct logger *logger, Selvedge__RequestLine *const *lines, size_t count)
{
    struct writer out = writer_on(logger->batch, sizeof logger->batch);
    if (logger->dropped)
        json_write_gap(&out, clock_microseconds(), logger->dropped);
    size_t taken = 0;
    for (; taken < count; taken++) {
        size_t start = out.length;
        json_write_request(&out, lines[taken]);
        if (out.overflowed) {
            writer_rewind(&out, start);
            break;
        }
    }
    if (count && !taken) {
        logger->dropped++; /* No sound server writes one so long. */
        return 1;
    }
    note_result(logger, log_file_append(&logger->file, writer_bytes(&out)));
    logger->dropped = logger->is_failing ? logger->dropped + taken : 0;
    return taken;
}

static void drain_journal(struct logger *logger, struct journal *journal)
{
    struct arena arena = arena_with_limit(ARENA_LIMIT);
    struct bytes packed = journal_take(journal, RECORD_LOG, &arena);
    bool lacked_room;
    const Selvedge__Records *records =
        packed.length ? unpack(&selvedge__records__descriptor, packed, &arena, &lacked_room) : NULL;
    if (packed.length && !records)
        log_warning("dropped lines of the access log: %s", lacked_room ? "out of memory" : "they cannot be parsed");
    for (size_t done = 0; records && done < records->n_lines;)
        done += write_batch(logger, records->lines + done, records->n_lines - done);
    logger->dropped += atomic_exchange_explicit(journal_unlogged(journal), 0, memory_order_relaxed);
    arena_clear(&arena);
}

void logger_drain(struct logger *logger)
{
    for (size_t core = 0; core < logger->cores; core++)
        drain_journal(logger, journals_at(logger->journals, core));
    /* On a disk that is nearly full, this short line would fit again and again while the others do not. */
    if (logger->dropped && !logger->is_failing)
        write_batch(logger, NULL, 0);
}
