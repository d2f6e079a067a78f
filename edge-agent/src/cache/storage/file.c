#include "cache/storage/file.h"

#include "base/log.h"
#include "base/reader.h"
#include "base/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC BYTES("selvedge cache 1")

enum {
    SEAL_SIZE = 8,
    HEADER_LENGTH = 32,
};

static off_t segment_start(uint32_t segment)
{
    return FILE_HEADER_SIZE + (off_t)segment * SEGMENT_SIZE;
}

static off_t block_start(uint32_t block)
{
    return segment_start(block / SEGMENT_BLOCKS) + SEGMENT_TABLES_SIZE +
           (off_t)(block % SEGMENT_BLOCKS) * CACHE_BLOCK_SIZE;
}

static size_t label_offset(size_t index)
{
    return (size_t)SEGMENT_RECORDS * RECORD_SIZE + index * LABEL_SIZE;
}

static bool write_at(int fd, off_t offset, struct bytes bytes)
{
    while (bytes.length) {
        ssize_t count = pwrite(fd, bytes.data, bytes.length, offset);
        if (count <= 0)
            return false;
        bytes = bytes_after(bytes, (size_t)count);
        offset += count;
    }
    return true;
}

static bool read_at(int fd, off_t offset, uint8_t *buffer, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = pread(fd, buffer + done, length - done, offset + (off_t)done);
        if (!count)
            errno = ENODATA;
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

/* Ends the writer's buffer, which must have been zeroed, with a checksum of the rest. */
static struct bytes seal(struct writer *writer)
{
    writer->length = writer->capacity - SEAL_SIZE;
    write_u64(writer, bytes_hash(writer_bytes(writer), 1));
    return writer_bytes(writer);
}

static bool is_sealed(struct bytes bytes)
{
    struct reader reader = reader_on(bytes);
    uint64_t checksum = bytes_hash(read_bytes(&reader, bytes.length - SEAL_SIZE), 1);
    return read_u64(&reader) == checksum;
}

int file_open(const char *directory)
{
    int folder =
        mkdir(directory, 0700) == 0 || errno == EEXIST ? open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0)
        return -1;
    int fd = openat(folder, CACHE_FILE_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    bool is_ours = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0;
    int cause = errno;
    close(folder);
    if (fd >= 0 && !is_ours)
        close(fd);
    errno = cause;
    return is_ours ? fd : -1;
}

uint32_t file_segments_in(uint64_t size)
{
    return (uint32_t)((size - FILE_HEADER_SIZE) / SEGMENT_SIZE);
}

static bool write_header(int fd, uint64_t synced)
{
    uint8_t bytes[HEADER_LENGTH] = {0};
    struct writer header = writer_on(bytes, sizeof bytes);
    write_bytes(&header, MAGIC);
    write_u64(&header, synced);
    return write_at(fd, 0, seal(&header));
}

bool file_prepare(int fd, uint32_t segments, uint64_t *synced, uint32_t *used_segments)
{
    *synced = *used_segments = 0;
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    uint8_t bytes[HEADER_LENGTH];
    struct bytes header = bytes_of(bytes, sizeof bytes);
    if (!read_at(fd, 0, bytes, sizeof bytes) || !bytes_start_with(header, MAGIC) || !is_sealed(header)) {
        if (status.st_size)
            log_warning("the cache's file is damaged or of another format: starting with an empty one");
        if (ftruncate(fd, 0) != 0)
            return false;
        write_header(fd, 0); /* If the disk is full, the first sync after it has room again does this. */
        return true;
    }
    struct reader reader = reader_on(bytes_after(header, MAGIC.length));
    *synced = read_u64(&reader);
    while (*used_segments < segments && segment_start(*used_segments) < status.st_size)
        ++*used_segments;
    return status.st_size <= segment_start(segments) || ftruncate(fd, segment_start(segments)) == 0;
}

bool file_sync(int fd, uint64_t sequence)
{
    return fdatasync(fd) == 0 && write_header(fd, sequence);
}

bool file_start_syncing(int fd)
{
    return sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE) == 0 || errno == ENOSYS;
}

void file_read_tables(int fd, uint32_t segment, struct file_tables *tables)
{
    memset(tables, 0, sizeof *tables);
    read_at(fd, segment_start(segment), tables->bytes, sizeof tables->bytes);
}

bool file_record_in(const struct file_tables *tables, size_t index, struct file_record *record)
{
    struct bytes bytes = bytes_of(tables->bytes + index * RECORD_SIZE, RECORD_SIZE);
    struct reader reader = reader_on(bytes);
    memcpy(record->key.digest, read_bytes(&reader, CACHE_DIGEST_SIZE).data, CACHE_DIGEST_SIZE);
    record->key.zone = read_u32(&reader);
    record->sequence = read_u64(&reader);
    record->stamp = read_u64(&reader);
    record->head_id = read_u64(&reader);
    record->body_id = read_u64(&reader);
    record->body_length = read_u64(&reader);
    record->head_length = read_u32(&reader);
    return record->head_length && record->head_length <= CACHE_MAX_HEAD &&
           record->body_length <= (uint64_t)CACHE_MOST_OBJECT_MIB << 20 && is_sealed(bytes);
}

struct file_label file_label_in(const struct file_tables *tables, size_t index)
{
    struct reader reader = reader_on(bytes_of(tables->bytes + label_offset(index), LABEL_SIZE));
    struct file_label label = {.chain_id = read_u64(&reader)};
    label.number = read_u32(&reader);
    label.checksum = read_u32(&reader);
    return label;
}

bool file_write_record(int fd, uint32_t number, const struct file_record *record)
{
    uint8_t bytes[RECORD_SIZE] = {0};
    if (record) {
        struct writer writer = writer_on(bytes, sizeof bytes);
        write_bytes(&writer, bytes_of(record->key.digest, CACHE_DIGEST_SIZE));
        write_u32(&writer, record->key.zone);
        write_u64(&writer, record->sequence);
        write_u64(&writer, record->stamp);
        write_u64(&writer, record->head_id);
        write_u64(&writer, record->body_id);
        write_u64(&writer, record->body_length);
        write_u32(&writer, record->head_length);
        seal(&writer);
    }
    off_t start = segment_start(number / SEGMENT_RECORDS) + (off_t)(number % SEGMENT_RECORDS) * RECORD_SIZE;
    return write_at(fd, start, bytes_of(bytes, sizeof bytes));
}

uint32_t file_checksum(uint64_t chain_id, uint32_t number, struct bytes block)
{
    return (uint32_t)bytes_hash(block, chain_id + ((uint64_t)number << 40));
}

bool file_write_blocks(int fd, uint32_t first, struct bytes bytes, const struct file_label *labels)
{
    uint8_t buffer[CACHE_STRIDE / CACHE_BLOCK_SIZE * LABEL_SIZE];
    struct writer writer = writer_on(buffer, sizeof buffer);
    for (size_t i = 0; i < units_for(bytes.length, CACHE_BLOCK_SIZE); i++) {
        write_u64(&writer, labels[i].chain_id);
        write_u32(&writer, labels[i].number);
        write_u32(&writer, labels[i].checksum);
    }
    off_t start = segment_start(first / SEGMENT_BLOCKS) + (off_t)label_offset(first % SEGMENT_BLOCKS);
    return write_at(fd, block_start(first), bytes) && write_at(fd, start, writer_bytes(&writer));
}

bool file_read_blocks(int fd, uint32_t first, uint8_t *buffer, size_t length)
{
    return read_at(fd, block_start(first), buffer, length);
}
