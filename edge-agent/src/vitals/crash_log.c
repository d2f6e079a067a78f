#include "vitals/crash_log.h"

#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define FILE_NAME "crashes"
#define LOG_SIZE (MAX_CRASH_REPORTS * sizeof(struct crash_report))

static struct crash_report *reports;
static int store_folder = -1;

static uint64_t checksum_of(const struct crash_report *report)
{
    return bytes_hash(bytes_after(bytes_of(report, sizeof *report), sizeof report->checksum), 0);
}

static bool is_whole(const struct crash_report *report)
{
    return report->count && report->checksum == checksum_of(report);
}

static int open_file(int flags)
{
    return openat(store_folder, FILE_NAME, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
}

void crash_log_refresh(void)
{
    int fd = open_file(O_RDONLY);
    if (fd < 0)
        return;
    struct crash_report stored;
    for (size_t place = 0; place < MAX_CRASH_REPORTS && read(fd, &stored, sizeof stored) == sizeof stored; place++)
        if (stored.sequence > reports[place].sequence && is_whole(&stored))
            reports[place] = stored;
    close(fd);
}

bool crash_log_open(int folder)
{
    void *memory = mmap(NULL, LOG_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    /* Opened afresh, since a duplicate would hold the store's lock too. */
    if (memory == MAP_FAILED || (store_folder = openat(folder, ".", O_PATH | O_CLOEXEC)) < 0)
        return false;
    reports = memory;
    crash_log_refresh();
    /* Its room is taken now, since a full disk may be the cause of a crash. */
    int fd = open_file(O_WRONLY | O_CREAT);
    if (fd >= 0) {
        posix_fallocate(fd, 0, LOG_SIZE);
        close(fd);
    }
    return true;
}

void crash_log_keep(bool is_reader)
{
    close(store_folder);
    if (is_reader && mprotect(reports, LOG_SIZE, PROT_READ) == 0)
        return;
    munmap(reports, LOG_SIZE);
    reports = NULL;
}

static bool tells_of(const struct crash_report *report, const struct crash *crash)
{
    return report->count && bytes_equal(bytes_of(&report->crash, sizeof *crash), bytes_of(crash, sizeof *crash));
}

/* That of the same crash, or else the one longest unchanged. */
static size_t place_for(const struct crash *crash)
{
    size_t stalest = 0;
    for (size_t place = 0; place < MAX_CRASH_REPORTS; place++) {
        if (tells_of(&reports[place], crash))
            return place;
        if (reports[place].sequence < reports[stalest].sequence)
            stalest = place;
    }
    return stalest;
}

static uint64_t next_sequence(void)
{
    uint64_t highest = 0;
    for (size_t place = 0; place < MAX_CRASH_REPORTS; place++)
        if (reports[place].sequence > highest)
            highest = reports[place].sequence;
    return highest + 1;
}

static void save(size_t place)
{
    int fd = open_file(O_WRONLY | O_CREAT);
    if (fd < 0 || pwrite(fd, &reports[place], sizeof *reports, (off_t)(place * sizeof *reports)) != sizeof *reports)
        log_warning("cannot write to " FILE_NAME ", so a restart will lose this report: %s", strerror(errno));
    if (fd >= 0)
        close(fd);
}

void crash_log_add(const struct crash *crash)
{
    crash_log_refresh();
    size_t place = place_for(crash);
    struct crash_report report = reports[place];
    uint64_t now = (uint64_t)time(NULL);
    if (!tells_of(&report, crash)) {
        report = (struct crash_report){.first_at = now, .crash = *crash};
        if (getrandom(report.id, sizeof report.id, 0) != sizeof report.id)
            return;
    }
    report.count++;
    report.last_at = now;
    report.sequence = next_sequence();
    report.checksum = checksum_of(&report);
    reports[place] = report;
    save(place);
}

uint64_t crash_log_mark(void)
{
    uint64_t mark = 0;
    for (size_t place = 0; reports && place < MAX_CRASH_REPORTS; place++)
        mark += reports[place].checksum;
    return mark;
}

static void make_printable(char *text, size_t size)
{
    text[size - 1] = '\0';
    for (; *text; text++)
        if (*text != '\n' && (*text < ' ' || *text > '~'))
            *text = '?';
}

bool crash_log_read(size_t place, struct crash_report *copy)
{
    if (!reports)
        return false;
    *copy = reports[place];
    if (!is_whole(copy))
        return false;
    struct crash *crash = &copy->crash;
    make_printable(crash->version, sizeof crash->version);
    make_printable(crash->build, sizeof crash->build);
    make_printable(crash->role, sizeof crash->role);
    make_printable(crash->signal, sizeof crash->signal);
    make_printable(crash->backtrace, sizeof crash->backtrace);
    return true;
}
