#include "control/request.h"
#include "control/entry.h"

#include "balancing/report.h"
#include "base/log.h"
#include "base/unpack.h"
#include "control/inventory.h"
#include "control/measure.h"
#include "control/sealing.h"
#include "control/update.h"
#include "floods/watch.h"
#include "hot/epochs.h"
#include "hot/keeper.h"
#include "packet/filter.h"
#include "store/roster.h"
#include "store/tables.h"
#include "vitals/figures.h"
#include "vitals/report.h"

#include <time.h>

static struct bytes give_up(const char *reason)
{
    log_warning("cannot answer a worker: %s", reason);
    return BYTES("");
}

static struct bytes pack(const Selvedge__Reply *reply, struct arena *arena)
{
    size_t size = selvedge__reply__get_packed_size(reply);
    uint8_t *frame = size <= CONTROL_MAX_MESSAGE ? arena_allocate(arena, CONTROL_LENGTH_SIZE + size) : NULL;
    if (!frame)
        return give_up("the reply is too large");
    put_u32(frame, (uint32_t)size);
    selvedge__reply__pack(reply, frame + CONTROL_LENGTH_SIZE);
    return bytes_of(frame, CONTROL_LENGTH_SIZE + size);
}

static bool list_ports(const struct spectrum_options *spectrum, Selvedge__Inventory *inventory, struct arena *arena)
{
    inventory->spectrum_ports = arena_allocate(arena, spectrum->count * sizeof(uint32_t));
    for (size_t i = 0; inventory->spectrum_ports && i < spectrum->count; i++)
        inventory->spectrum_ports[inventory->n_spectrum_ports++] = endpoint_port(&spectrum->endpoints[i]);
    return inventory->n_spectrum_ports == spectrum->count;
}

static struct bytes take_stock(const struct control *control, const struct store_view *view,
                               const Selvedge__Hello *hello, struct arena *arena)
{
    Selvedge__Inventory inventory = SELVEDGE__INVENTORY__INIT;
    inventory.agent_version = SELVEDGE_VERSION;
    inventory.newest_entry_kind = entry_newest_kind();
    inventory.knows_countries = control->knows_countries;
    inventory.knows_as_numbers = control->knows_as_numbers;
    if (!list_ports(&control->spectrum, &inventory, arena) ||
        !inventory_list_scopes(view, bytes_of_field(hello->shelf_digests), &inventory, arena))
        return give_up("out of memory");

    Selvedge__Reply reply = SELVEDGE__REPLY__INIT;
    reply.body_case = SELVEDGE__REPLY__BODY_INVENTORY;
    reply.inventory = &inventory;
    return pack(&reply, arena);
}

static struct bytes answer_hello(const struct control *control, const Selvedge__Hello *hello, struct arena *arena)
{
    const struct store_view *view = store_view_begin(control->store);
    if (!view)
        return give_up("the store cannot be read");
    struct bytes reply = take_stock(control, view, hello, arena);
    store_view_end(control->store);
    return reply;
}

static void report(const Selvedge__Update *update, const struct problem *problem, Selvedge__Result *result,
                   struct arena *arena)
{
    result->outcome = problem->outcome;
    result->reason = (char *)arena_copy(arena, bytes_of(problem->reason, strlen(problem->reason) + 1)).data;
    if (problem->outcome == SELVEDGE__RESULT__OUTCOME__WRONG_BASE)
        return;
    char id[2 * STORE_ID_SIZE + 1] = "";
    struct writer writer = writer_on(id, sizeof id - 1);
    write_hex(&writer, bytes_of_field(update->scope_id));
    log_warning("did not apply an update of scope %s: %s", id, problem->reason);
}

static struct bytes pack_results(Selvedge__Results *results, struct arena *arena)
{
    Selvedge__Reply reply = SELVEDGE__REPLY__INIT;
    reply.body_case = SELVEDGE__REPLY__BODY_RESULTS;
    reply.results = results;
    return pack(&reply, arena);
}

/* An update counts as applied only once the filter acts on it too. */
static void update_filter(struct filter *filter, const Selvedge__Update *update, Selvedge__Result *result,
                          struct arena *arena)
{
    struct problem problem;
    if (filter && result->outcome == SELVEDGE__RESULT__OUTCOME__APPLIED && !filter_follow(filter, update)) {
        cannot_now(&problem, filter->fault);
        report(update, &problem, result, arena);
    }
}

static struct bytes answer_updates(const struct control *control, const Selvedge__Updates *updates, struct arena *arena)
{
    Selvedge__Results results = SELVEDGE__RESULTS__INIT;
    results.n_results = updates->n_updates;
    results.results = arena_allocate(arena, results.n_results * sizeof(Selvedge__Result *));
    Selvedge__Result *each = arena_allocate(arena, results.n_results * sizeof *each);
    if (!results.results || !each)
        return give_up("out of memory");

    const struct store_view *view = store_begin(control->store);
    for (size_t i = 0; i < results.n_results; i++) {
        results.results[i] = &each[i];
        selvedge__result__init(&each[i]);
        struct problem problem;
        if (update_apply(control, view, updates->updates[i], &problem))
            each[i].outcome = SELVEDGE__RESULT__OUTCOME__APPLIED;
        else
            report(updates->updates[i], &problem, &each[i], arena);
    }

    /* After a failure even a refusal may be mistaken, since it may rest on a read that found nothing. */
    const char *failure = store_commit(control->store);
    if (failure)
        log_error("cannot write to the store: %s", failure);
    for (size_t i = 0; failure && i < results.n_results; i++) {
        each[i].outcome = SELVEDGE__RESULT__OUTCOME__FAILED;
        each[i].reason = (char *)failure;
    }
    for (size_t i = 0; i < results.n_results; i++) {
        update_filter(control->filter, updates->updates[i], &each[i], arena);
        figure_add(&control_figures->updates[each[i].outcome], 1);
    }
    if (control->flood_watch)
        flood_watch_follow_store(control->flood_watch);
    return pack_results(&results, arena);
}

/* `problem` is NULL after success. */
static struct bytes pack_sole_result(const char *subject, struct problem *problem, struct arena *arena)
{
    Selvedge__Result result = SELVEDGE__RESULT__INIT;
    result.outcome = problem ? problem->outcome : SELVEDGE__RESULT__OUTCOME__APPLIED;
    if (problem) {
        result.reason = problem->reason;
        log_warning("did not take %s: %s", subject, problem->reason);
    }
    Selvedge__Results results = SELVEDGE__RESULTS__INIT;
    results.n_results = 1;
    results.results = (Selvedge__Result *[]){&result};
    return pack_results(&results, arena);
}

static struct bytes answer_keyring(const struct control *control, const Selvedge__Keyring *keyring, struct arena *arena)
{
    struct problem problem;
    bool is_taken = sealing_keys_take(control->store, &control->wrapper, keyring, &problem);
    return pack_sole_result("the sealing keys", is_taken ? NULL : &problem, arena);
}

static struct bytes answer_renewal(struct identity *identity, const Selvedge__Renewal *renewal, struct arena *arena)
{
    struct problem problem;
    bool is_taken = identity_renew(identity, renewal, &problem);
    return pack_sole_result("the renewed certificate", is_taken ? NULL : &problem, arena);
}

/* Returns as store_commit does. */
static const char *end_filling(const struct control *control)
{
    const struct store_view *view = store_view_begin(control->store);
    if (!view)
        return "the store cannot be read";
    bool is_filling = store_is_marked_filling(view);
    store_view_end(control->store);
    if (!is_filling)
        return NULL;
    if (control->hot)
        hot_end_all(control->hot->table.plan);
    return store_mark_filled(control->store);
}

static struct bytes answer_ping(const struct control *control, const Selvedge__Ping *asked, struct arena *arena)
{
    const char *failure = asked->holds_everything ? end_filling(control) : NULL;
    if (failure)
        return give_up(failure);
    Selvedge__Ping ping = SELVEDGE__PING__INIT;
    Selvedge__Reply reply = SELVEDGE__REPLY__INIT;
    reply.body_case = SELVEDGE__REPLY__BODY_PING;
    reply.ping = &ping;
    return pack(&reply, arena);
}

static struct bytes answer_collect(struct journals *journals, const Selvedge__Collect *collect, struct arena *arena)
{
    Selvedge__Reply reply = SELVEDGE__REPLY__INIT;
    reply.body_case = SELVEDGE__REPLY__BODY_COLLECTED;
    reply.collected = journals ? journals_collect(journals, collect, arena) : NULL;
    if (reply.collected && collect->examine)
        reply.collected->vitals = vitals_report(collect->examine, arena);
    return reply.collected ? pack(&reply, arena) : give_up("the servers' records cannot be read");
}

static struct bytes answer_measure(const struct control *control, const Selvedge__Measure *measure, struct arena *arena)
{
    Selvedge__PacketReport *report = measure_packets(control, measure->with_zones, arena);
    if (!report)
        return give_up("the packet path's counts cannot be read");
    Selvedge__Reply reply = SELVEDGE__REPLY__INIT;
    reply.body_case = SELVEDGE__REPLY__BODY_PACKET_REPORT;
    reply.packet_report = report;
    return pack(&reply, arena);
}

static struct bytes answer_survey(struct store *store, const Selvedge__Survey *survey, struct arena *arena)
{
    const struct store_view *view = store_view_begin(store);
    if (!view)
        return give_up("the store cannot be read");
    Selvedge__Reply reply = SELVEDGE__REPLY__INIT;
    reply.body_case = SELVEDGE__REPLY__BODY_HEALTH_REPORT;
    reply.health_report = health_report_make(view, survey, arena);
    store_view_end(store);
    return reply.health_report ? pack(&reply, arena) : give_up("the survey is too large");
}

static bool pass_fence(struct fence *fence, const Selvedge__Request *request)
{
    Selvedge__Request__BodyCase body = request->body_case;
    if (fence->asking < fence->oldest_writer)
        return body != SELVEDGE__REQUEST__BODY_UPDATES && body != SELVEDGE__REQUEST__BODY_KEYRING;
    if (body == SELVEDGE__REQUEST__BODY_HELLO && request->hello->shelf_digests.len)
        fence->oldest_writer = fence->asking;
    return true;
}

struct bytes control_respond(const struct control *control, struct bytes request, struct arena *arena)
{
    bool lacked_room;
    const Selvedge__Request *message = unpack(&selvedge__request__descriptor, request, arena, &lacked_room);
    if (!message)
        return give_up(lacked_room ? "out of memory" : "the request cannot be parsed");
    if (control->fence && !pass_fence(control->fence, message))
        return give_up("a worker has taken stock on a newer connection");
    figure_set(&control_figures->contact_at, (uint64_t)time(NULL));
    switch (message->body_case) {
    case SELVEDGE__REQUEST__BODY_HELLO:
        return answer_hello(control, message->hello, arena);
    case SELVEDGE__REQUEST__BODY_UPDATES:
        return answer_updates(control, message->updates, arena);
    case SELVEDGE__REQUEST__BODY_PING:
        return answer_ping(control, message->ping, arena);
    case SELVEDGE__REQUEST__BODY_KEYRING:
        return answer_keyring(control, message->keyring, arena);
    case SELVEDGE__REQUEST__BODY_RENEWAL:
        return answer_renewal(control->identity, message->renewal, arena);
    case SELVEDGE__REQUEST__BODY_COLLECT:
        return answer_collect(control->journals, message->collect, arena);
    case SELVEDGE__REQUEST__BODY_MEASURE:
        return answer_measure(control, message->measure, arena);
    case SELVEDGE__REQUEST__BODY_SURVEY:
        return answer_survey(control->store, message->survey, arena);
    default:
        return give_up("the request is of a kind unknown to this edge");
    }
}
