/*
 * The file has a record for each live slot, as it lies in memory, and then an end mark with `whole_from`. It is emptied
 * when the edge starts, so one without its end mark tells of a run whose spent tokens are unknown.
 */
#include "challenge/spent.h"

#include "base/log.h"
#include "keys/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#define FILE_NAME "spent-tokens"
#define END_MARK UINT64_MAX

enum {
    SLOTS = SPENT_BUCKETS * SPENT_WAYS
};

struct record {
    uint64_t index;
    uint64_t value;
};

static FILE *open_file(int folder, int flags, const char *mode)
{
    int fd = openat(folder, FILE_NAME, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
    FILE *file = fd < 0 ? NULL : fdopen(fd, mode);
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

/* An edge without the file is new, and has spent nothing. */
static bool load(struct spent_set *set, int folder)
{
    FILE *file = open_file(folder, O_RDONLY, "r");
    if (!file)
        return errno == ENOENT;
    struct record record = {0};
    while (fread(&record, sizeof record, 1, file) == 1 && record.index < SLOTS)
        set->slots[record.index / SPENT_WAYS][record.index % SPENT_WAYS] = record.value;
    bool is_whole = !feof(file) && !ferror(file) && record.index == END_MARK;
    fclose(file);
    set->whole_from = record.value;
    return is_whole;
}

static bool close_durably(FILE *file, int folder)
{
    bool is_written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0 && fsync(folder) == 0;
    return fclose(file) == 0 && is_written;
}

bool spent_load(struct spent_set *set, int folder, uint64_t now)
{
    uint32_t run;
    if (getrandom(&run, sizeof run, 0) != sizeof run)
        return false;
    set->run = run | 1;
    if (!load(set, folder)) {
        log_info("the last run did not save its spent Privacy Pass tokens, so none passes until midnight UTC");
        set->whole_from = now / DAY_SECONDS + 1;
    }
    FILE *file = open_file(folder, O_WRONLY | O_CREAT | O_TRUNC, "w");
    if (!file || !close_durably(file, folder)) {
        log_warning("cannot write " FILE_NAME ", so no Privacy Pass token passes: %s", strerror(errno));
        set->whole_from = UINT64_MAX;
    }
    return true;
}

static bool write_slots(const struct spent_set *set, FILE *file, uint64_t now)
{
    for (size_t index = 0; index < SLOTS; index++) {
        struct record record = {index, set->slots[index / SPENT_WAYS][index % SPENT_WAYS]};
        if (spent_slot_is_live(record.value, now))
            fwrite(&record, sizeof record, 1, file);
    }
    /* The end mark must not reach the disk before them. */
    return fflush(file) == 0 && !ferror(file) && fdatasync(fileno(file)) == 0;
}

void spent_save(const struct spent_set *set, int folder, uint64_t now)
{
    if (set->whole_from == UINT64_MAX)
        return;
    FILE *file = open_file(folder, O_WRONLY | O_TRUNC, "w");
    bool is_written = file && write_slots(set, file, now) &&
                      fwrite(&(struct record){END_MARK, set->whole_from}, sizeof(struct record), 1, file) == 1;
    if (!file || !close_durably(file, folder) || !is_written)
        log_warning("cannot save the spent Privacy Pass tokens: %s", strerror(errno));
}
