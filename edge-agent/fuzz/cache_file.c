/* However the cache's file is damaged, the edge starts, serves no wrong byte, and can store again. */
#include "../tests/cache/rig.h"
#include "base/reader.h"
#include "cache/storage/file.h"
#include "seeding.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    OBJECTS = 4,
    LABELS_START = FILE_HEADER_SIZE + SEGMENT_RECORDS * RECORD_SIZE,
};

static struct rig rig = {.sizes = {.memory = 4ULL * MIB, .disk = 16ULL * MIB}};
static uint8_t sound[256 * KIB];
static size_t sound_length;

static void clean_up(void)
{
    unlink(rig.path);
    rmdir(rig.directory);
}

static int make_sound_file(void)
{
    rig_start(&rig);
    for (uint32_t name = 0; name < OBJECTS; name++) {
        rig_store(&rig, (struct sample){.name = name, .length = name * 9000});
        cache_disk_flush(rig.disk);
    }
    rig_stop(&rig);
    atexit(clean_up);
    int fd = open(rig.path, O_RDWR | O_CLOEXEC);
    ssize_t length = read(fd, sound, sizeof sound);
    assert(length > 0);
    sound_length = (size_t)length;
    return fd;
}

static void put(int fd, const void *bytes, size_t length, size_t offset)
{
    ssize_t count = pwrite(fd, bytes, length, (off_t)offset);
    assert(count == (ssize_t)length);
}

/* One with a good checksum, under a key of its own, which claims what it likes. */
static void forge_record(int fd, struct reader *input)
{
    static struct file_tables tables;
    struct file_record record;
    file_read_tables(fd, 0, &tables);
    if (!file_record_in(&tables, read_u8(input) % OBJECTS, &record))
        return;
    record.key.digest[0] ^= read_u8(input) | 1;
    record.key.digest[1] = 0;
    record.key.digest[2] = 0;
    record.sequence = read_u64(input);
    record.head_id += (uint64_t)(int8_t)read_u8(input);
    record.body_id += (uint64_t)(int8_t)read_u8(input);
    record.head_length ^= read_u32(input);
    record.body_length ^= read_u32(input);
    file_write_record(fd, read_u8(input), &record);
}

static void damage(int fd, struct reader *input)
{
    uint8_t kind = read_u8(input);
    uint32_t place = read_u32(input);
    if (kind % 8 == 0) {
        int outcome = ftruncate(fd, (off_t)(place % (2 * sizeof sound)));
        assert(outcome == 0);
    } else if (kind % 8 == 1) {
        put(fd, &kind, 1, MIB + place % (20 * MIB));
    } else if (kind % 8 == 2) {
        put(fd, &kind, 1, FILE_HEADER_SIZE + place % (sound_length - FILE_HEADER_SIZE));
    } else if (kind % 8 == 3) {
        put(fd, &kind, 1, FILE_HEADER_SIZE + place % (OBJECTS * RECORD_SIZE));
    } else if (kind % 8 == 4) {
        put(fd, &kind, 1, LABELS_START + place % (16 * LABEL_SIZE));
    } else if (kind % 8 == 5) {
        put(fd, sound + LABELS_START + (size_t)(place % 16) * LABEL_SIZE, LABEL_SIZE,
            LABELS_START + (size_t)(kind / 8) * LABEL_SIZE);
    } else {
        forge_record(fd, input);
    }
}

/* The seed forges a record whose lengths are nearly those of the one that it copies. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const uint8_t forgery[26] = {6, [5] = (uint8_t)(seed >> 8), [23] = (uint8_t)(seed >> 16), [25] = OBJECTS};
    if (seed % MUTATIONS_PER_SEED || max_size < sizeof forgery)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(data, forgery, sizeof forgery);
    return sizeof forgery;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int fd = -1;
    if (fd < 0)
        fd = make_sound_file();
    int outcome = ftruncate(fd, (off_t)sound_length);
    assert(outcome == 0);
    put(fd, sound, sound_length, 0);
    for (struct reader input = reader_on(bytes_of(data, size)); input.rest.length;)
        damage(fd, &input);
    if (lseek(fd, 0, SEEK_END) < FILE_HEADER_SIZE)
        return 0;

    rig_start(&rig);
    struct sample added = {.name = OBJECTS, .length = 20000};
    bool is_stored = rig_store(&rig, added);
    cache_disk_flush(rig.disk);
    for (uint32_t name = 0; name < OBJECTS; name++) {
        enum finding finding = rig_look_up(&rig, &(struct sample){.name = name});
        assert(finding == FOUND_WHOLE || (size && finding == FOUND_NOTHING));
    }
    assert(is_stored && rig_has(&rig, added));
    rig_stop(&rig);
    return 0;
}
