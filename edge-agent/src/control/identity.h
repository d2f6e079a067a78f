/*
 * What the control port shows and whom it lets in: at first what the flags name, and then what the latest Renewal says.
 * That is kept beside the store and not in it, and holds until the operator changes `--cert` or `--ca`.
 */
#pragma once

#include "control/note.h"
#include "control/problem.h"
#include "control/tls.h"
#include "store/digest.h"

struct identity {
    SSL_CTX *tls;       /* For the next connection. */
    uint64_t renewals;  /* Since the start. */
    struct digest base; /* Of the certificates that the flags name. */
    struct note note;   /* `base` as it was then, and a Renewal. */
};

/* Logs why it fails. */
bool identity_open(struct identity *identity, const struct tls_files *files, const char *directory);

bool identity_renew(struct identity *identity, const Selvedge__Renewal *renewal, struct problem *problem);
