#include "handover/estate.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct assets inherited, held;
static bool is_sorted;
static int obstacle;

/* The room doubles whenever the count reaches a power of two. */
static bool append(struct assets *assets, const char *label, struct asset asset)
{
    if (!(assets->count & (assets->count - 1))) {
        struct asset *items = reallocarray(assets->items, assets->count ? 2 * assets->count : 1, sizeof *items);
        if (!items)
            return false;
        assets->items = items;
    }
    snprintf(asset.label, sizeof asset.label, "%s", label);
    assets->items[assets->count++] = asset;
    return true;
}

bool estate_inherit(const char *label, int fd, uint32_t note)
{
    is_sorted = false;
    return append(&inherited, label, (struct asset){.fd = fd, .note = note});
}

/* An asset begins with its label. */
static int by_label(const void *one, const void *other)
{
    return strcmp(one, other);
}

int estate_claim(const char *label, uint32_t *note)
{
    if (!inherited.count)
        return -1;
    if (!is_sorted)
        qsort(inherited.items, inherited.count, sizeof *inherited.items, by_label);
    is_sorted = true;
    struct asset *asset = bsearch(label, inherited.items, inherited.count, sizeof *inherited.items, by_label);
    if (!asset)
        return -1;
    if (note)
        *note = asset->note;
    int fd = asset->fd;
    asset->fd = -1;
    return fd;
}

size_t estate_count_inherited(const char *prefix)
{
    size_t count = 0;
    for (size_t i = 0; i < inherited.count; i++)
        count += strncmp(inherited.items[i].label, prefix, strlen(prefix)) == 0;
    return count;
}

void estate_close_unclaimed(void)
{
    for (size_t i = 0; i < inherited.count; i++)
        if (inherited.items[i].fd >= 0)
            close(inherited.items[i].fd);
    free(inherited.items);
    inherited = (struct assets){0};
}

bool estate_hold(const char *label, int fd, enum sharer keeper, size_t core)
{
    return fd >= 0 && append(&held, label, (struct asset){.fd = fd, .keeper = keeper, .core = core});
}

static int create_memory(const char *label, size_t size)
{
    int fd = memfd_create(label, MFD_CLOEXEC);
    if (fd >= 0 && ftruncate(fd, (off_t)size) == 0)
        return fd;
    obstacle = errno;
    if (fd >= 0)
        close(fd);
    return -1;
}

static bool has_size(int fd, size_t size)
{
    struct stat status;
    errno = EPROTO;
    return fstat(fd, &status) == 0 && status.st_size == (off_t)size;
}

void *estate_map(const char *label, size_t size, bool *is_new, int *fd)
{
    int file = estate_claim(label, NULL);
    if (is_new)
        *is_new = file < 0;
    if (file < 0)
        file = create_memory(label, size);
    if (fd)
        *fd = file;
    if (file >= 0 && !(has_size(file, size) && estate_hold(label, file, SHARER_NONE, 0)))
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

int estate_obstacle(void)
{
    return obstacle;
}

struct assets estate_held(void)
{
    return held;
}

static void drop_at(size_t index)
{
    close(held.items[index].fd);
    held.items[index] = held.items[--held.count];
}

void estate_drop(int fd)
{
    for (size_t i = held.count; i--;)
        if (held.items[i].fd == fd)
            drop_at(i);
}

void estate_drop_all_of(enum sharer keeper)
{
    for (size_t i = held.count; i--;)
        if (held.items[i].keeper == keeper)
            drop_at(i);
}

void estate_keep(enum sharer sharer, size_t core)
{
    for (const struct asset *asset = held.items; asset < held.items + held.count; asset++)
        if (sharer == SHARER_NONE || asset->keeper != sharer || asset->core != core)
            close(asset->fd);
}
