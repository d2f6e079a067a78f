#include "cache/storage/catalog.h"

#include "cache/storage/news.h"
#include "cache/storage/pages.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    STRIDE_BLOCKS = CACHE_STRIDE / CACHE_BLOCK_SIZE,
    LEAST_SAMPLES = 16,
    MOST_SAMPLES = 128,
};

static bool stock_open(struct stock *stock, uint32_t capacity)
{
    *stock = (struct stock){.capacity = capacity, .returned = calloc(capacity, sizeof *stock->returned)};
    return stock->returned;
}

static uint32_t stock_left(const struct stock *stock)
{
    return stock->capacity - stock->first_unused + stock->returned_count;
}

static uint32_t stock_take(struct stock *stock)
{
    return stock->returned_count ? stock->returned[--stock->returned_count] : stock->first_unused++;
}

static void stock_return(struct stock *stock, uint32_t number)
{
    stock->returned[stock->returned_count++] = number;
}

bool catalog_open(struct catalog *catalog, struct cache *cache, int fd)
{
    uint32_t segments = file_segments_in(cache->region.sizes.disk);
    uint32_t blocks = segments * SEGMENT_BLOCKS;
    catalog->cache = cache;
    catalog->fd = fd;
    /* Ids begin anywhere, so that no label of an earlier run fits a chain of this one. */
    return getrandom(&catalog->last_id, sizeof catalog->last_id, 0) == sizeof catalog->last_id &&
           stock_open(&catalog->free_copies, segments * SEGMENT_RECORDS) && stock_open(&catalog->free_blocks, blocks) &&
           (catalog->copies = calloc(catalog->free_copies.capacity, sizeof *catalog->copies)) &&
           (catalog->copy_at_slot = calloc(cache->region.slot_count, sizeof *catalog->copy_at_slot)) &&
           (catalog->copy_at_block = calloc(blocks, sizeof *catalog->copy_at_block)) &&
           (catalog->checksums = calloc(blocks, sizeof *catalog->checksums)) &&
           (catalog->shares = calloc(1, sizeof *catalog->shares));
}

void catalog_close(struct catalog *catalog)
{
    for (uint32_t i = 0; i < catalog->free_copies.first_unused; i++) {
        free(catalog->copies[i].head.blocks);
        free(catalog->copies[i].body.blocks);
    }
    free(catalog->free_copies.returned);
    free(catalog->free_blocks.returned);
    free(catalog->copies);
    free(catalog->copy_at_slot);
    free(catalog->copy_at_block);
    free(catalog->checksums);
    free(catalog->shares);
}

static uint32_t number_of(const struct catalog *catalog, const struct copy *copy)
{
    return (uint32_t)(copy - catalog->copies);
}

struct copy *catalog_at_slot(const struct catalog *catalog, uint32_t slot)
{
    bool has_one = slot < catalog->cache->region.slot_count && catalog->copy_at_slot[slot];
    return has_one ? &catalog->copies[catalog->copy_at_slot[slot] - 1] : NULL;
}

static uint64_t worth_of_copy(const struct catalog *catalog, const struct copy *copy)
{
    struct object_view view;
    if (!index_view(catalog->cache, copy->slot, &view) || view.serial != copy->serial ||
        view_is_spent(catalog->cache, &view))
        return worth_of(STANDING_SPENT, 0);
    if (share_is_promised(catalog->shares, copy->zone, catalog->free_blocks.capacity, view.used_at,
                          loop_now(catalog->cache->loop)))
        return worth_of(STANDING_PROMISED, view.used_at);
    return worth_of(view.state == OBJECT_FILLING ? STANDING_IN_TRANSIT : STANDING_ORDINARY, view.used_at);
}

static uint32_t roll(struct catalog *catalog, uint32_t sides)
{
    catalog->dice++;
    return (uint32_t)(bytes_hash(bytes_of(&catalog->dice, sizeof catalog->dice), catalog->last_id) % sides);
}

/* Samples what has run out, so that nearly every sample is in use, and zones are met as often as they hold it. */
static struct copy *sample(struct catalog *catalog, const struct stock *scarce)
{
    uint32_t number = roll(catalog, scarce->capacity);
    if (scarce == &catalog->free_copies)
        return &catalog->copies[number];
    return catalog->copy_at_block[number] ? &catalog->copies[catalog->copy_at_block[number] - 1] : NULL;
}

static bool evict_one(struct catalog *catalog, const struct stock *scarce, const struct copy *spared)
{
    struct copy *chosen = NULL;
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < MOST_SAMPLES && (i < LEAST_SAMPLES || standing_of(least) > STANDING_ORDINARY); i++) {
        struct copy *copy = sample(catalog, scarce);
        uint64_t worth = copy && copy != spared ? worth_of_copy(catalog, copy) : UINT64_MAX;
        if (worth < least) {
            least = worth;
            chosen = copy;
        }
    }
    if (chosen)
        catalog_drop(catalog, chosen);
    return chosen;
}

struct copy *catalog_add(struct catalog *catalog, uint32_t slot, uint64_t serial)
{
    if (!stock_left(&catalog->free_copies))
        evict_one(catalog, &catalog->free_copies, NULL);
    uint32_t number = stock_take(&catalog->free_copies);
    catalog->copies[number] = (struct copy){
        .serial = serial,
        .body.id = ++catalog->last_id,
        .slot = slot,
        .zone = catalog->cache->region.entries[slot].zone,
    };
    catalog->copy_at_slot[slot] = number + 1;
    return &catalog->copies[number];
}

/* Last first, so that they are taken again in the order in which they lie. */
static void free_blocks(struct catalog *catalog, const struct copy *copy, const uint32_t *blocks, uint32_t count)
{
    while (count--) {
        catalog->copy_at_block[blocks[count]] = 0;
        stock_return(&catalog->free_blocks, blocks[count]);
        share_return(catalog->shares, copy->zone);
    }
}

static bool make_room(struct catalog *catalog, const struct copy *copy, struct chain *chain, uint32_t count)
{
    uint32_t needed = chain_block_count(chain) + count;
    if (needed > chain->capacity) {
        uint32_t capacity = needed + chain->capacity;
        uint32_t *blocks = realloc(chain->blocks, capacity * sizeof *blocks);
        if (!blocks)
            return false;
        chain->blocks = blocks;
        chain->capacity = capacity;
    }
    while (stock_left(&catalog->free_blocks) < count)
        if (!evict_one(catalog, &catalog->free_blocks, copy)) {
            errno = EFBIG;
            return false;
        }
    return true;
}

/* How many of the blocks lie side by side in the file, from the first. */
static uint32_t run_length(const uint32_t *blocks, uint32_t count)
{
    uint32_t run = 1;
    while (run < count && blocks[run] == blocks[0] + run && blocks[run] % SEGMENT_BLOCKS)
        run++;
    return run;
}

static struct bytes blocks_within(struct bytes bytes, uint32_t first, uint32_t count)
{
    struct bytes rest = bytes_after(bytes, (size_t)first * CACHE_BLOCK_SIZE);
    size_t most = (size_t)count * CACHE_BLOCK_SIZE;
    return bytes_of(rest.data, rest.length < most ? rest.length : most);
}

bool catalog_append(struct catalog *catalog, struct copy *copy, struct chain *chain, struct bytes bytes)
{
    uint32_t first = chain_block_count(chain);
    uint32_t count = (uint32_t)units_for(bytes.length, CACHE_BLOCK_SIZE);
    if (!make_room(catalog, copy, chain, count))
        return false;
    uint32_t *blocks = chain->blocks + first;
    struct file_label labels[STRIDE_BLOCKS];
    for (uint32_t i = 0; i < count; i++) {
        labels[i] =
            (struct file_label){chain->id, first + i, file_checksum(chain->id, first + i, blocks_within(bytes, i, 1))};
        blocks[i] = stock_take(&catalog->free_blocks);
        catalog->copy_at_block[blocks[i]] = number_of(catalog, copy) + 1;
        catalog->checksums[blocks[i]] = labels[i].checksum;
        share_take(catalog->shares, copy->zone);
    }
    catalog->has_unsynced_writes = true;
    for (uint32_t i = 0, run; i < count; i += run) {
        run = run_length(blocks + i, count - i);
        if (!file_write_blocks(catalog->fd, blocks[i], blocks_within(bytes, i, run), labels + i)) {
            free_blocks(catalog, copy, blocks, count);
            return false;
        }
    }
    chain->length += bytes.length;
    catalog->blocks_written += count;
    return true;
}

struct bytes catalog_read(struct catalog *catalog, const struct chain *chain, uint32_t first, uint32_t count)
{
    uint64_t rest = chain->length - (uint64_t)first * CACHE_BLOCK_SIZE;
    struct bytes bytes = blocks_within(bytes_of(catalog->buffer, rest < CACHE_STRIDE ? rest : CACHE_STRIDE), 0, count);
    count = (uint32_t)units_for(bytes.length, CACHE_BLOCK_SIZE);
    const uint32_t *blocks = chain->blocks + first;
    for (uint32_t i = 0, run; i < count; i += run) {
        run = run_length(blocks + i, count - i);
        if (!file_read_blocks(catalog->fd, blocks[i], catalog->buffer + (size_t)i * CACHE_BLOCK_SIZE,
                              blocks_within(bytes, i, run).length))
            return (struct bytes){0};
    }
    for (uint32_t i = 0; i < count; i++)
        if (file_checksum(chain->id, first + i, blocks_within(bytes, i, 1)) != catalog->checksums[blocks[i]]) {
            errno = EBADMSG;
            return (struct bytes){0};
        }
    return bytes;
}

void catalog_free_chain(struct catalog *catalog, const struct copy *copy, struct chain *chain)
{
    free_blocks(catalog, copy, chain->blocks, chain_block_count(chain));
    free(chain->blocks);
    *chain = (struct chain){0};
}

void catalog_erase_record(struct catalog *catalog, struct copy *copy)
{
    if (copy->is_recorded && file_write_record(catalog->fd, number_of(catalog, copy), NULL)) {
        copy->is_recorded = false;
        catalog->has_unsynced_writes = true;
    }
}

void catalog_disown(struct catalog *catalog, uint32_t slot, uint64_t serial)
{
    struct cache *cache = catalog->cache;
    struct object_view view;
    cache->region.entries[slot].saved_pages = 0;
    cache->region.entries[slot].saved_head = 0;
    if (!index_view(cache, slot, &view) || view.serial != serial)
        return;
    if (!pages_hold_all(cache, word_serial(view.head), word_value(view.head)) ||
        !pages_hold_all(cache, serial, view.length))
        index_flag(cache, slot, serial, OBJECT_LOST);
    news_announce(cache, slot);
}

void catalog_drop(struct catalog *catalog, struct copy *copy)
{
    catalog_disown(catalog, copy->slot, copy->serial);
    catalog_erase_record(catalog, copy);
    catalog_free_chain(catalog, copy, &copy->head);
    catalog_free_chain(catalog, copy, &copy->body);
    catalog->copy_at_slot[copy->slot] = 0;
    stock_return(&catalog->free_copies, number_of(catalog, copy));
    *copy = (struct copy){0};
}
