/*
 * The public roots that strict mode trusts. The supervisor reads them once, so all servers share the memory, and a
 * server parses only those that its origins name.
 */
#pragma once

#include <openssl/x509.h>
#include <stdbool.h>

struct public_roots;

/* From a PEM file. With NULL it is the system's, which may be missing. Logs why it returns NULL. */
struct public_roots *public_roots_load(const char *path);

/* Adds those that may have this subject to `found`, which does not own them. */
void public_roots_find(struct public_roots *roots, const X509_NAME *subject, STACK_OF(X509) * found);
