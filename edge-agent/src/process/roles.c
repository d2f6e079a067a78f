#include "process/roles.h"

#include "balancing/loads.h"
#include "balancing/prober.h"
#include "base/log.h"
#include "challenge/challenge.h"
#include "control/measure.h"
#include "control/service.h"
#include "dns/demand.h"
#include "dns/tcp.h"
#include "dns/udp.h"
#include "floods/watch.h"
#include "hot/keeper.h"
#include "http/service.h"
#include "keys/holder.h"
#include "keys/remote.h"
#include "packet/filter.h"
#include "peers/lookout.h"
#include "process/cpus.h"
#include "process/cues.h"
#include "process/farewell.h"
#include "store/check.h"
#include "store/ports.h"
#include "store/roster.h"
#include "vitals/exporter.h"

#include <errno.h>
#include <stdlib.h>

static int exit_status_of(enum store_status status)
{
    if (status == STORE_DAMAGED)
        return EXIT_DAMAGED_STORE;
    return status == STORE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int cannot_start(void)
{
    log_error("cannot start: %s", strerror(errno));
    return EXIT_FAILURE;
}

static int serve(const struct config *config, enum sandbox_profile profile, struct loop *loop)
{
    if (!sandbox_enter(profile, config->account))
        return EXIT_FAILURE;
    if (profile == SANDBOX_CONTROL)
        cue_ready_as_control();
    for (;;)
        loop_turn(loop);
}

static int open_control(const struct config *config, struct control *control)
{
    static struct identity identity;
    control->identity = &identity;
    if (!hide_memory() || !identity_open(&identity, &config->tls, config->store) ||
        !keyring_derive_wrapper(config->tls.key, &control->wrapper))
        return EXIT_FAILURE;
    return exit_status_of(store_open(config->store, STORE_WRITE, &control->store));
}

int run_preparer(const struct config *config)
{
    struct control control;
    int status = open_control(config, &control);
    if (status != EXIT_SUCCESS)
        return status;
    return sandbox_enter(SANDBOX_CONTROL, config->account) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_checker(const struct config *config)
{
    struct store *store;
    int status = exit_status_of(store_open(config->store, STORE_READ, &store));
    if (status != EXIT_SUCCESS)
        return status;
    const struct store_view *view = store_view_begin(store);
    if (!view || !sandbox_enter(SANDBOX_CHECKER, config->account))
        return EXIT_FAILURE;
    bool is_sound = store_is_sound(view);
    store_view_end(store);
    return is_sound ? EXIT_SUCCESS : EXIT_DAMAGED_STORE;
}

static bool start_hot_answers(const struct config *config, const struct shared *shared, struct control *control,
                              struct loop *loop)
{
    static struct hot_keeper keeper;
    if (!shared->nominations)
        return true;
    keeper = (struct hot_keeper){
        .store = control->store,
        .floods = &shared->floods,
        .nominations = shared->nominations,
        .counts = shared->query_counts,
    };
    control->hot = &keeper;
    return hot_table_map(&keeper.table, &shared->packets, config->hot_answers) && hot_keeper_start(&keeper, loop);
}

int run_control(const struct config *config, int listening_socket, const struct store_pins *pins,
                const struct shared *shared)
{
    struct filter filter;
    struct flood_watch flood_watch;
    struct control control = {
        .filter = &filter,
        .flood_watch = &flood_watch,
        .socket_drops = shared->socket_drops,
        .query_counts = shared->query_counts,
        .journals = shared->journals,
        .vetter = &shared->vetter,
        .knows_countries = shared->knows_countries,
        .knows_as_numbers = shared->knows_as_numbers,
        .spectrum = config->spectrum,
    };
    int status = open_control(config, &control);
    if (status != EXIT_SUCCESS)
        return status;
    struct loop *loop = loop_create();
    if (!loop || !store_heed_pins(control.store, pins) ||
        !filter_start(&filter, &shared->packets, control.store, loop) ||
        !start_hot_answers(config, shared, &control, loop) || !control_service_start(loop, &control, listening_socket))
        return cannot_start();
    const char *failure = store_sweep_port_claims(control.store);
    if (failure)
        log_warning("cannot remove stale claims to ports from the store: %s", failure);
    if ((failure = store_mark_if_empty(control.store))) {
        log_error("cannot write to the store: %s", failure);
        return EXIT_FAILURE;
    }
    flood_watch_start(&flood_watch, &shared->floods, loop, control.store, &control.wrapper);
    if (config->metrics.any.sa_family)
        measure_regularly(&control, loop);
    return serve(config, SANDBOX_CONTROL, loop);
}

int run_vetter(const struct config *config, const struct vetter_line *line)
{
    close_inherited_files();
    if (sandbox_enter(SANDBOX_TRIAL, config->account))
        vetter_serve(line);
    return EXIT_FAILURE;
}

/* It reads what origins send, so it is trusted no more than a server. `roots` is NULL on an edge without HTTPS. */
int run_prober(const struct config *config, struct public_roots *roots, struct store_pin *pin)
{
    if (!roots && !(roots = public_roots_load(config->origin_roots)))
        return EXIT_FAILURE;
    close_inherited_files();
    struct store *store;
    int status = exit_status_of(store_open_pinned(config->store, pin, &store));
    if (status != EXIT_SUCCESS)
        return status;
    struct loop *loop = loop_create();
    if (!loop)
        return cannot_start();
    lookout_start(loop, store);
    if (!prober_start(loop, store, config->has_resolver ? &config->resolver : NULL, roots))
        return EXIT_FAILURE;
    return serve(config, SANDBOX_SERVER, loop);
}

int run_exporter(const struct config *config, int listening_socket)
{
    close_inherited_files();
    struct loop *loop = loop_create();
    if (!loop || !exporter_start(loop, listening_socket, config->name))
        return cannot_start();
    return serve(config, SANDBOX_EXPORTER, loop);
}

/* It shares its server's CPU, so that a signature wakes no other. */
int run_keyholder(const struct config *config, size_t core, int socket)
{
    cpus_pin(cpus_choose(config->name, config->cores, core));
    struct keyholder holder;
    if (!hide_memory() || !keyring_derive_wrapper(config->tls.key, &holder.wrapper))
        return EXIT_FAILURE;
    int status = exit_status_of(store_open(config->store, STORE_READ, &holder.store));
    if (status != EXIT_SUCCESS)
        return status;
    if (!(holder.cache = key_cache_create()))
        return cannot_start();
    if (sandbox_enter(SANDBOX_KEYHOLDER, config->account))
        keyholder_serve(&holder, socket);
    return EXIT_FAILURE;
}

static struct http_service *start_http(const struct config *config, struct loop *loop, struct store *store,
                                       const struct server_sockets *sockets, struct public_roots *roots,
                                       const struct shared *shared, struct journal *journal, struct cache *cache)
{
    struct http_service_setup setup = {
        .loop = loop,
        .store = store,
        .edge_name = config->name,
        .resolver = config->has_resolver ? &config->resolver : NULL,
        .roots = roots,
        .options = config->http_options,
        .trusted_proxies = {config->trusted_proxies, config->trusted_proxy_count},
        .counters = shared->counters,
        .geo = shared->geo,
        .journal = journal,
        .access_log = config->access_log,
        .cache = cache,
        .sockets = sockets->http,
        .socket_count = sockets->shares * config->http.count,
        .secure_sockets = sockets->https,
        .secure_socket_count = sockets->shares * config->https.count,
        .spectrum = &sockets->spectrum_options,
        .spectrum_sockets = sockets->spectrum,
    };
    return http_service_start(&setup);
}

int run_server(const struct config *config, size_t core, const struct server_sockets *sockets,
               struct public_roots *roots, const struct shared *shared, struct store_pin *pin)
{
    cpus_pin(cpus_choose(config->name, config->cores, core));
    close_inherited_files();
    struct journal *journal = journals_keep_one(shared->journals, core);
    struct store *store;
    int status = exit_status_of(store_open_pinned(config->store, pin, &store));
    if (status != EXIT_SUCCESS)
        return status;
    struct loop *loop = loop_create();
    dns_demand_start(shared->query_counts, shared->nominations);
    struct flood_guard guard = flood_guard_for(&shared->floods, core);
    size_t dns_count = sockets->shares * config->dns.count;
    if (!loop || !dns_udp_start(loop, store, guard, sockets->dns_udp, dns_count) ||
        !dns_tcp_start(loop, store, guard, sockets->dns_tcp, dns_count))
        return cannot_start();
    if (!keyholder_connect(loop, store, &sockets->line))
        return cannot_start();
    struct cache *cache = shared->cache ? cache_join(shared->cache, core, loop) : NULL;
    if (shared->cache && !cache)
        return cannot_start();
    loads_join(core);
    challenge_start(loop, store, shared->spent);
    struct http_service *service = NULL;
    if (config_proxies(config) && !(service = start_http(config, loop, store, sockets, roots, shared, journal, cache)))
        return EXIT_FAILURE;
    if (!farewell_prepare(loop, service))
        return cannot_start();
    cue_ready_as_server(loop);
    loop_poll_busily(loop, config->busy_poll_us);
    return serve(config, SANDBOX_SERVER, loop);
}
