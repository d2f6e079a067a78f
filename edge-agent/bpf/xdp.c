/* The XDP program: the operator's filter, then DNS. Whatever is not addressed to one of our listeners passes. */
#include "bpf/floods.h"
#include "bpf/fragments.h"
#include "bpf/hot.h"
#include "bpf/lists.h"
#include "bpf/signatures.h"
#include "bpf/source_rates.h"

/* Too large for the stack, which also makes the verifier follow every way of filling it. */
struct workspace {
    struct packet packet;
    struct question question;
    bool signature_drops;
    bool is_for_dns;
};

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, uint32_t);
    __type(value, struct workspace);
} workspaces SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, MAX_LISTENERS);
    __type(key, struct listener_key);
    __type(value, uint8_t);
} listeners SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __uint(max_entries, 1);
    __type(key, uint32_t);
    __type(value, struct filter_settings);
} filter_settings SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, uint32_t);
    __type(value, struct filter_counts);
} filter_counts SEC(".maps");

/* A resolver may pick any port, so a query from a reflector's port is let through. */
INLINE bool is_reflected(const struct filter_rules *rules, const struct packet *packet, const struct question *question)
{
    uint32_t port = packet->source_port;
    if (packet->destination.protocol != IPPROTO_UDP || !(rules->reflection_ports[port / 8] >> port % 8 & 1))
        return false;
    return !question->name_length || question->header.answers || question->header.authorities;
}

/* Unless the lists drop the packet, this also reads its question. */
INLINE enum drop_reason filter(const struct xdp_md *frame, const struct filter_settings *settings,
                               struct workspace *work)
{
    struct packet *packet = &work->packet;
    enum listing listing = settings->has_lists ? listing_of(&packet->source) : UNLISTED;
    if (listing == LISTED_AS_BLOCKED)
        return DROP_BLOCK_LIST;
    packet->is_allowed = listing == LISTED_AS_ALLOWED;
    FORGET_MEMORY();
    if (packet->destination.protocol != IPPROTO_UDP || !question_read(frame, packet, &work->question))
        work->question.name_length = 0;
    FORGET_MEMORY();
    if (packet->is_allowed)
        return NOT_DROPPED;

    const struct filter_rules *rules = &settings->rules[settings->in_force & 1];
    if (signatures_drop((struct signature_search){rules, packet, &work->question, &work->signature_drops}))
        return DROP_SIGNATURE;
    if (is_reflected(rules, packet, &work->question))
        return DROP_REFLECTION;
    return exceeds_source_rate(rules, settings->seed, packet) ? DROP_SOURCE_RATE : NOT_DROPPED;
}

INLINE int drop(struct filter_counts *counts, enum drop_reason reason, const struct packet *packet)
{
    counts->judged++;
    counts->drops[reason].packets++;
    counts->drops[reason].bytes += packet->length;
    return XDP_DROP;
}

INLINE int serve_dns(struct xdp_md *frame, struct workspace *work)
{
    struct exchange *exchange = exchange_read(frame, &work->packet, &work->question);
    int action = exchange ? hot_answer(frame, &work->packet, &work->question, exchange) : XDP_PASS;
    FORGET_MEMORY();
    return action == XDP_PASS ? floods_judge(frame, &work->packet, &work->question, exchange) : action;
}

SEC("xdp")
int selvedge(struct xdp_md *frame)
{
    struct workspace *work = sole_value(&workspaces);
    const struct filter_settings *settings = sole_value(&filter_settings);
    struct filter_counts *counts = sole_value(&filter_counts);
    if (!work || !settings || !counts || !packet_read(frame, &work->packet))
        return XDP_PASS;
    FORGET_MEMORY();
    const struct packet *packet = &work->packet;
    if (packet->piece == LATER_FRAGMENT)
        return follows_dropped_fragment(packet, settings->seed) ? drop(counts, DROP_FRAGMENT, packet) : XDP_PASS;

    const uint8_t *role = bpf_map_lookup_elem(&listeners, &packet->destination);
    bool is_ours = role;
    work->is_for_dns = role && *role == LISTENS_FOR_DNS;
    enum drop_reason reason = is_ours ? filter(frame, settings, work) : NOT_DROPPED;
    if (packet->piece == FIRST_FRAGMENT)
        fragments_remember(packet, settings->seed, reason != NOT_DROPPED);
    if (reason != NOT_DROPPED)
        return drop(counts, reason, packet);
    if (!is_ours)
        return XDP_PASS;
    counts->judged++;
    FORGET_MEMORY();
    return packet->destination.protocol == IPPROTO_UDP && work->is_for_dns ? serve_dns(frame, work) : XDP_PASS;
}
