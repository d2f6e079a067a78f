#include "cache/storage/recovery.h"

#include "cache/storage/news.h"

#include <stdlib.h>

enum {
    /* Records that a power cut kept from being erased claim blocks that others have. More than this is nonsense. */
    MOST_CLAIMS_PER_BLOCK = 4
};

struct candidate {
    struct file_record record;
    struct copy *copy;
};

struct chain_name {
    uint64_t id;
    struct chain *chain;
};

struct recovery {
    struct catalog *catalog;
    uint32_t segments;
    uint64_t claimed_blocks;
    struct candidate *candidates;
    size_t count;
    struct chain_name *names; /* Two for each candidate. */
    struct file_label *labels;
    struct file_tables tables;
};

static bool expect_chain(struct chain *chain, uint64_t id, uint64_t length, struct chain_name *name)
{
    *chain = (struct chain){.id = id, .length = length};
    *name = (struct chain_name){id, chain};
    if (!(chain->capacity = chain_block_count(chain)))
        return true;
    if (!(chain->blocks = malloc(chain->capacity * sizeof *chain->blocks)))
        return false;
    for (uint32_t i = 0; i < chain->capacity; i++)
        chain->blocks[i] = NO_BLOCK;
    return true;
}

static bool note_record(struct recovery *recovery, uint32_t number, const struct file_record *record)
{
    struct catalog *catalog = recovery->catalog;
    struct copy *copy = &catalog->copies[number];
    uint64_t blocks =
        units_for(record->head_length, CACHE_BLOCK_SIZE) + units_for(record->body_length, CACHE_BLOCK_SIZE);
    copy->is_recorded = true;
    if (record->sequence > catalog->last_sequence)
        catalog->last_sequence = record->sequence;
    if (recovery->claimed_blocks + blocks > (uint64_t)MOST_CLAIMS_PER_BLOCK * catalog->free_blocks.capacity)
        return true;
    recovery->claimed_blocks += blocks;
    struct chain_name *names = &recovery->names[2 * recovery->count];
    recovery->candidates[recovery->count++] = (struct candidate){*record, copy};
    return expect_chain(&copy->head, record->head_id, record->head_length, &names[0]) &&
           expect_chain(&copy->body, record->body_id, record->body_length, &names[1]);
}

static bool read_tables(struct recovery *recovery)
{
    for (uint32_t segment = 0; segment < recovery->segments; segment++) {
        file_read_tables(recovery->catalog->fd, segment, &recovery->tables);
        for (uint32_t i = 0; i < SEGMENT_BLOCKS; i++)
            recovery->labels[segment * SEGMENT_BLOCKS + i] = file_label_in(&recovery->tables, i);
        struct file_record record;
        for (uint32_t i = 0; i < SEGMENT_RECORDS; i++)
            if (file_record_in(&recovery->tables, i, &record) &&
                !note_record(recovery, segment * SEGMENT_RECORDS + i, &record))
                return false;
    }
    return true;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_id(const void *a, const void *b)
{
    return compare_numbers(((const struct chain_name *)a)->id, ((const struct chain_name *)b)->id);
}

static int newest_first(const void *a, const void *b)
{
    return compare_numbers(((const struct candidate *)b)->record.sequence,
                           ((const struct candidate *)a)->record.sequence);
}

/* A block has one label, so no two chains can get the same one. */
static void link_chains(struct recovery *recovery)
{
    qsort(recovery->names, 2 * recovery->count, sizeof *recovery->names, by_id);
    for (uint32_t block = 0; block < recovery->segments * SEGMENT_BLOCKS; block++) {
        const struct file_label *label = &recovery->labels[block];
        const struct chain_name *name = bsearch(&(struct chain_name){.id = label->chain_id}, recovery->names,
                                                2 * recovery->count, sizeof *recovery->names, by_id);
        if (name && label->number < name->chain->capacity) {
            name->chain->blocks[label->number] = block;
            recovery->catalog->checksums[block] = label->checksum;
        }
    }
}

static bool is_whole(struct catalog *catalog, const struct chain *chain, bool was_synced)
{
    for (uint32_t i = 0; i < chain->capacity; i++)
        if (chain->blocks[i] == NO_BLOCK)
            return false;
    for (uint32_t i = 0; !was_synced && i < chain->capacity; i += CACHE_STRIDE / CACHE_BLOCK_SIZE)
        if (!catalog_read(catalog, chain, i, chain->capacity - i).length)
            return false;
    return true;
}

static bool find_object(struct catalog *catalog, const struct file_record *record, struct cache_object *object)
{
    struct cache *cache = catalog->cache;
    struct cache_found found;
    index_find(cache, &record->key, &found);
    if (found.stored.serial) {
        const struct index_entry *entry = &cache->region.entries[found.stored.slot];
        *object = found.stored;
        object->head = entry->saved_head;
        return entry->saved_as == record->head_id && object->length == record->body_length;
    }
    *object = (struct cache_object){.stamp = record->stamp, .length = record->body_length};
    return !cache->region.commons->has_loaded &&
           index_adopt(cache, &record->key, record->head_length, record->head_id, object);
}

static void occupy(struct catalog *catalog, const struct copy *copy, const struct chain *chain)
{
    for (uint32_t i = 0; i < chain->capacity; i++) {
        catalog->copy_at_block[chain->blocks[i]] = catalog->copy_at_slot[copy->slot];
        share_take(catalog->shares, copy->zone);
    }
}

static void consider(struct catalog *catalog, const struct candidate *candidate, uint64_t synced)
{
    struct copy *copy = candidate->copy;
    bool was_synced = candidate->record.sequence <= synced;
    struct cache_object object;
    if (!is_whole(catalog, &copy->head, was_synced) || !is_whole(catalog, &copy->body, was_synced) ||
        !find_object(catalog, &candidate->record, &object) || catalog_at_slot(catalog, object.slot))
        return;
    copy->serial = object.serial;
    copy->head_word = object.head;
    copy->slot = object.slot;
    copy->zone = candidate->record.key.zone;
    catalog->copy_at_slot[object.slot] = (uint32_t)(copy - catalog->copies) + 1;
    occupy(catalog, copy, &copy->head);
    occupy(catalog, copy, &copy->body);
}

static void gather_the_free(struct catalog *catalog)
{
    struct stock *copies = &catalog->free_copies;
    for (uint32_t number = copies->first_unused; number--;) {
        struct copy *copy = &catalog->copies[number];
        if (copy->serial)
            continue;
        catalog_erase_record(catalog, copy);
        free(copy->head.blocks);
        free(copy->body.blocks);
        *copy = (struct copy){0};
        copies->returned[copies->returned_count++] = number;
    }
    struct stock *blocks = &catalog->free_blocks;
    for (uint32_t block = blocks->first_unused; block--;)
        if (!catalog->copy_at_block[block])
            blocks->returned[blocks->returned_count++] = block;
}

/* The index may speak of copies that an earlier process never recorded. */
static void correct_the_index(struct catalog *catalog)
{
    const struct cache_region *region = &catalog->cache->region;
    for (uint32_t slot = 0; slot < region->slot_count; slot++) {
        struct object_view view;
        const struct copy *copy = catalog_at_slot(catalog, slot);
        if (!region->sets[slot / CACHE_WAYS].marks[slot % CACHE_WAYS] || !index_view(catalog->cache, slot, &view))
            continue;
        bool has_copy = copy && copy->serial == view.serial;
        if (!has_copy && (view.saved_pages || view.is_head_saved))
            catalog_disown(catalog, slot, view.serial);
        if (!has_copy || !view.is_head_saved || view.flags)
            news_tell_disk(catalog->cache, slot);
    }
}

bool recovery_run(struct catalog *catalog, uint32_t used_segments, uint64_t synced)
{
    size_t records = (size_t)used_segments * SEGMENT_RECORDS;
    size_t blocks = (size_t)used_segments * SEGMENT_BLOCKS;
    catalog->free_copies.first_unused = (uint32_t)records;
    catalog->free_blocks.first_unused = (uint32_t)blocks;
    catalog->last_sequence = synced;
    struct recovery recovery = {
        .catalog = catalog,
        .segments = used_segments,
        .candidates = calloc(records + 1, sizeof *recovery.candidates),
        .names = calloc(2 * records + 1, sizeof *recovery.names),
        .labels = calloc(blocks + 1, sizeof *recovery.labels),
    };
    bool is_read = recovery.candidates && recovery.names && recovery.labels && read_tables(&recovery);
    if (is_read) {
        link_chains(&recovery);
        qsort(recovery.candidates, recovery.count, sizeof *recovery.candidates, newest_first);
        for (size_t i = 0; i < recovery.count; i++)
            consider(catalog, &recovery.candidates[i], synced);
        gather_the_free(catalog);
        correct_the_index(catalog);
        catalog->has_unsynced_writes |= catalog->last_sequence > synced;
    }
    free(recovery.candidates);
    free(recovery.names);
    free(recovery.labels);
    return is_read;
}
