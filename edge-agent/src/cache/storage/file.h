/*
 * The cache's file: a header, and then segments, each with 128 records, 256 labels and 256 blocks.
 *
 * A *record* describes a complete object, and names two *chains* of blocks by their ids: its head and its body. Each
 * block's *label* says which chain it is part of, where in it, and what its checksum is. Nothing points to a place, so
 * writes may reach the disk in any order, and the file may be cut at any length: an object is there if its parts are.
 */
#pragma once

#include "cache/storage/region.h"

#define CACHE_FILE_NAME "cache.dat"

enum {
    FILE_HEADER_SIZE = 4096,
    RECORD_SIZE = 128,
    LABEL_SIZE = 16,
    SEGMENT_BLOCKS = 256,
    SEGMENT_RECORDS = SEGMENT_BLOCKS * CACHE_BLOCK_SIZE / CACHE_DISK_PER_OBJECT,
    SEGMENT_TABLES_SIZE = SEGMENT_RECORDS * RECORD_SIZE + SEGMENT_BLOCKS * LABEL_SIZE,
    SEGMENT_SIZE = SEGMENT_TABLES_SIZE + SEGMENT_BLOCKS * CACHE_BLOCK_SIZE,
};

struct file_record {
    struct cache_key key;
    uint64_t sequence; /* Rises with each record that is written. */
    uint64_t stamp;
    uint64_t head_id;
    uint64_t body_id;
    uint64_t body_length;
    uint32_t head_length;
};

struct file_label {
    uint64_t chain_id;
    uint32_t number;
    uint32_t checksum;
};

struct file_tables {
    uint8_t bytes[SEGMENT_TABLES_SIZE];
};

/* Makes the folder and the file if they are missing, and locks the file. Gives -1 on failure, with errno set. */
int file_open(const char *directory);

uint32_t file_segments_in(uint64_t size);

/*
 * Cuts the file to `segments`, and empties one that is of another format or has a damaged header. Records up to the
 * sequence `synced` are known to have reached the disk with their blocks. This and the rest fail with errno set.
 */
bool file_prepare(int fd, uint32_t segments, uint64_t *synced, uint32_t *used_segments);

/* Waits for the disk, and notes that it holds all records up to `sequence`. */
bool file_sync(int fd, uint64_t sequence);

/* Waits for what the last call started, and has the kernel start on the rest of what file_sync would wait for. */
bool file_start_syncing(int fd);

/* What cannot be read is zero. */
void file_read_tables(int fd, uint32_t segment, struct file_tables *tables);

/* Fails if the record is empty or damaged. */
bool file_record_in(const struct file_tables *tables, size_t index, struct file_record *record);
struct file_label file_label_in(const struct file_tables *tables, size_t index);

/* NULL erases it. */
bool file_write_record(int fd, uint32_t number, const struct file_record *record);

uint32_t file_checksum(uint64_t chain_id, uint32_t number, struct bytes block);

/* These take neighbouring blocks of one segment, up to a stride of them. */
bool file_write_blocks(int fd, uint32_t first, struct bytes bytes, const struct file_label *labels);
bool file_read_blocks(int fd, uint32_t first, uint8_t *buffer, size_t length);
