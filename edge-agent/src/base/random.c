/* The replacement is a provider, whose layers are the cost that this avoids. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "base/random.h"

#include <openssl/rand.h>
#include <sys/random.h>

static int fill(unsigned char *buffer, int size)
{
    for (ssize_t count; size > 0; buffer += count, size -= (int)count)
        if ((count = getrandom(buffer, (size_t)size, 0)) <= 0)
            return 0;
    return 1;
}

static int is_seeded(void)
{
    return 1;
}

void random_use_kernel(void)
{
    static const RAND_METHOD method = {.bytes = fill, .pseudorand = fill, .status = is_seeded};
    RAND_set_rand_method(&method);
}
