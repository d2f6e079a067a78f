/* What a ClientHello asks for and can use. OpenSSL checks its syntax later; here, what is malformed offers nothing. */
#pragma once

#include "base/domain.h"

/* The list of suites, and the bodies of four extensions. `data` is NULL for one that is absent. */
struct hello {
    struct bytes suites;
    struct bytes server_name;
    struct bytes versions;
    struct bytes signature_schemes;
    struct bytes groups;
};

/* In lower case, without a final dot. It lies in `room`, and is empty unless the hello names one valid host. */
struct bytes hello_host(const struct hello *hello, uint8_t room[static DOMAIN_TEXT_SIZE]);

bool hello_offers_tls_1_3(const struct hello *hello);

/* The types of key that the client can use, as a set. See tls/suites.h for both kinds of set. */
unsigned hello_key_types_in_tls_1_3(const struct hello *hello);
unsigned hello_key_types_in_tls_1_2(const struct hello *hello, unsigned allowed_suites);
