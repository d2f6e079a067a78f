#include "peers/standing.h"

#include "base/record_types.h"
#include "peers/verdicts.h"
#include "store/lookup.h"
#include "store/roster.h"

/* Of a peer, and of an address by the best peer behind it. */
enum merit {
    USELESS,
    LAST_RESORT,
    FIT,
};

struct choice {
    uint16_t count;
    size_t length;
    uint8_t rdata[MAX_ROSTER_ADDRESSES * (2 + sizeof(struct in6_addr))];
};

static struct {
    uint64_t generation;
    uint64_t revision;
    struct digest roster_hash;
    bool is_filling;
    bool is_drained;
    struct choice v4;
    struct choice v6;
} known;

static enum merit merit_of(const struct store_peer *peer, size_t place)
{
    enum peer_verdict verdict = verdict_of(place, peer->name);
    if (peer_is_this_edge(peer->name))
        verdict = known.is_filling ? PEER_DEAD : PEER_HEALTHY;
    if (verdict == PEER_DEAD)
        return USELESS;
    return peer->is_drained || verdict == PEER_DRAINING ? LAST_RESORT : FIT;
}

static void choose(struct choice *choice, struct bytes addresses, const uint8_t *merits, uint16_t size)
{
    struct writer rdata = writer_on(choice->rdata, sizeof choice->rdata);
    for (enum merit wanted = FIT; wanted > USELESS && !rdata.length; wanted--) {
        struct reader reader = reader_on(addresses);
        for (size_t place = 0; place < MAX_ROSTER_ADDRESSES && reader.rest.length; place++) {
            struct bytes address = read_short(&reader);
            if (address.length == size && merits[place] == wanted) {
                write_u16(&rdata, size);
                write_bytes(&rdata, address);
            }
        }
    }
    choice->length = rdata.length;
    choice->count = (uint16_t)(rdata.length / (2 + size));
}

static void weigh(const struct store_roster *roster)
{
    uint8_t merits[MAX_ROSTER_ADDRESSES] = {USELESS};
    known.is_drained = false;
    struct reader peers = reader_on(roster->peers);
    struct store_peer peer;
    for (size_t place = 0; read_peer(&peers, &peer); place++) {
        known.is_drained |= peer.is_drained && peer_is_this_edge(peer.name);
        enum merit merit = merit_of(&peer, place);
        for (struct reader places = reader_on(peer.places); places.rest.length;) {
            uint16_t address = read_u16(&places);
            if (address < MAX_ROSTER_ADDRESSES && merit > merits[address])
                merits[address] = (uint8_t)merit;
        }
    }
    choose(&known.v4, roster->addresses, merits, sizeof(struct in_addr));
    choose(&known.v6, roster->addresses, merits, sizeof(struct in6_addr));
}

static void catch_up(const struct store_view *view)
{
    uint64_t revision = verdicts_revision();
    if (known.generation == store_view_generation(view) && known.revision == revision)
        return;
    known.generation = store_view_generation(view);
    struct store_roster roster;
    /* Workers that send no roster never say that a store is filled, either. */
    bool is_filling = store_find_roster(view, &roster)
                          ? store_is_marked_filling(view)
                          : !store_read_section(view, platform_scope_id, KIND_PLATFORM).length;
    if (known.revision == revision && known.is_filling == is_filling && digest_equal(known.roster_hash, roster.hash))
        return;
    known.revision = revision;
    known.is_filling = is_filling;
    known.roster_hash = roster.hash;
    weigh(&roster);
}

/* Only the Platform entry decides whether a family is there, so signed denials hold whatever the verdicts. */
bool peers_find_addresses(const struct store_view *view, const struct store_node *node, uint16_t type,
                          struct record_set *set)
{
    if (!store_find_edge_addresses(view, node, type, set))
        return false;
    catch_up(view);
    const struct choice *choice = type == TYPE_A ? &known.v4 : &known.v6;
    if (choice->count) {
        set->count = choice->count;
        set->rdata = bytes_of(choice->rdata, choice->length);
    }
    return true;
}

enum edge_health peers_own_health(const struct store_view *view)
{
    catch_up(view);
    if (known.is_filling)
        return HEALTH_FILLING;
    return known.is_drained ? HEALTH_DRAINING : HEALTH_HEALTHY;
}
