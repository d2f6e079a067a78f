#include "packet/filter.h"

#include "base/log.h"
#include "base/unpack.h"
#include "control/validate_packet.h"
#include "packet/maps.h"
#include "packet/rules.h"
#include "store/candidate.h"
#include "store/lookup.h"
#include "store/switches.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    RETRY_MS = 1000,
    RULES_ARENA_LIMIT = 1 << 30,
};

static bool is_signature_of(const void *id, const void *context)
{
    const struct filter_rules *rules = context;
    for (size_t i = 0; i < rules->signature_count; i++)
        if (memcmp(rules->signatures[i].id, id, SIGNATURE_ID_SIZE) == 0)
            return true;
    return false;
}

static bool keep_hits_of(const struct filter *filter, const struct filter_rules *rules)
{
    uint64_t *zeros = calloc(filter->path->cpu_count, sizeof *zeros);
    bool is_kept = zeros && map_prune(filter->hits, is_signature_of, rules);
    for (size_t i = 0; is_kept && i < rules->signature_count; i++) {
        int error = bpf_map_update_elem(filter->hits, rules->signatures[i].id, zeros, BPF_NOEXIST);
        is_kept = !error || error == -EEXIST;
    }
    free(zeros);
    return is_kept;
}

static bool is_off(const struct store_view *view)
{
    return switched_off(view) & MODULE(PACKET_FILTER);
}

static bool write_rules(const struct filter *filter, const struct store_view *view)
{
    struct arena arena = arena_with_limit(RULES_ARENA_LIMIT);
    struct bytes body = is_off(view) ? BYTES("") : store_read_in_force(view, KIND_PACKET_RULES);
    bool lacked_room;
    const Selvedge__PacketRules *message = unpack(&selvedge__packet_rules__descriptor, body, &arena, &lacked_room);
    struct filter_rules rules;
    if (message)
        filter_rules_compile(message, &rules);
    arena_clear(&arena);
    if (!message) {
        errno = lacked_room ? ENOMEM : EBADMSG;
        return false;
    }
    if (!keep_hits_of(filter, &rules))
        return false;
    /* Several updates in one commit all lead here, and a second switch at once could catch a packet still reading. */
    if (memcmp((const uint8_t *)&rules, (const uint8_t *)filter_rules_in_force(filter), sizeof rules) == 0)
        return true;
    uint32_t spare = !filter->settings->in_force;
    memcpy(&filter->settings->rules[spare], &rules, sizeof rules);
    __atomic_store_n(&filter->settings->in_force, spare, __ATOMIC_SEQ_CST);
    return true;
}

/* The lists are kept up to date even while the filter is off. */
static bool write_everything(const struct filter *filter, const struct store_view *view)
{
    bool unheeded;
    if (is_off(view))
        filter->settings->has_lists = false;
    return write_rules(filter, view) &&
           lists_write_all(&filter->lists, view, is_off(view) ? &unheeded : &filter->settings->has_lists);
}

/* The key of a deletion may be malformed. */
static bool write_entry(const struct filter *filter, const struct store_view *view, struct bytes key)
{
    struct reader reader = reader_on(key);
    uint8_t kind = read_u8(&reader);
    if (kind == KIND_LISTED_RANGE && listed_range_is_valid(reader.rest)) {
        filter->settings->has_lists = !is_off(view);
        return lists_write_one(&filter->lists, view, reader.rest);
    }
    return kind != KIND_PACKET_RULES || write_rules(filter, view);
}

static bool write_delta(const struct filter *filter, const struct store_view *view, const Selvedge__Update *delta)
{
    if (is_candidate_scope(delta->scope_id.data))
        return write_rules(filter, view);
    for (size_t i = 0; i < delta->n_deletes; i++)
        if (!write_entry(filter, view, bytes_of_field(delta->deletes[i])))
            return false;
    for (size_t i = 0; i < delta->n_puts; i++)
        if (!write_entry(filter, view, bytes_of_field(delta->puts[i]->key)))
            return false;
    return true;
}

/* Without a delta, everything. */
static bool catch_up(struct filter *filter, const Selvedge__Update *delta)
{
    const struct store_view *view = store_view_begin(filter->store);
    bool is_current = false;
    int error = EIO;
    if (view) {
        bool needs_everything = !delta || filter->was_off != is_off(view);
        is_current = needs_everything ? write_everything(filter, view) : write_delta(filter, view, delta);
        filter->was_off = is_off(view);
        error = errno;
        store_view_end(filter->store);
    }
    if (is_current) {
        filter->fault[0] = '\0';
        timer_stop(&filter->retry);
        return true;
    }
    if (!filter->fault[0]) {
        snprintf(filter->fault, sizeof filter->fault, "the packet filter cannot be updated: %s", strerror(error));
        log_error("%s", filter->fault);
    }
    timer_start(filter->loop, &filter->retry, RETRY_MS);
    return false;
}

static void on_retry(struct timer *timer)
{
    catch_up(CONTAINER_OF(timer, struct filter, retry), NULL);
}

bool filter_start(struct filter *filter, const struct packet_path *path, struct store *store, struct loop *loop)
{
    *filter = (struct filter){
        .path = path,
        .store = store,
        .loop = loop,
        .hits = packet_map(path, "signature_hits"),
        .retry.on_expiry = on_retry,
    };
    if (!path->object)
        return true;
    if (!(filter->settings = packet_map_memory(path, "filter_settings", sizeof *filter->settings)) ||
        !lists_open(&filter->lists, path) || getrandom(&filter->settings->seed, sizeof filter->settings->seed, 0) < 0)
        return false;
    catch_up(filter, NULL);
    return true;
}

bool filter_follow(struct filter *filter, const Selvedge__Update *update)
{
    bool is_candidate = is_candidate_scope(update->scope_id.data);
    if (!filter->settings || (!is_candidate && memcmp(update->scope_id.data, platform_scope_id, STORE_ID_SIZE) != 0))
        return true;
    return catch_up(filter, (is_candidate || update->base_digest.len) && !filter->fault[0] ? update : NULL);
}
