/* The life of each kind of child. Each returns its exit status; those after the checker return only on failure. */
#pragma once

#include "http/origin/roots.h"
#include "process/shared.h"
#include "process/sockets.h"

enum {
    EXIT_DAMAGED_STORE = 3
};

/* Makes the store if there is none, and tries the certificates and the sandbox, so that a bad set-up fails at once. */
int run_preparer(const struct config *config);

int run_checker(const struct config *config);
int run_control(const struct config *config, int listening_socket, const struct store_pins *pins,
                const struct shared *shared);
int run_vetter(const struct config *config, const struct vetter_line *line);
int run_prober(const struct config *config, struct public_roots *roots, struct store_pin *pin);
int run_exporter(const struct config *config, int listening_socket);
int run_keyholder(const struct config *config, size_t core, int socket);
int run_server(const struct config *config, size_t core, const struct server_sockets *sockets,
               struct public_roots *roots, const struct shared *shared, struct store_pin *pin);
