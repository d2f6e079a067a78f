#include "keys/pause.h"

#include "keys/calls.h"
#include "keys/remote.h"
#include "keys/tickets.h"

#include <openssl/async.h>
#include <openssl/err.h>

/* That of the handshake that is running. NULL while one is being abandoned. */
static struct timer *running_wake;

bool keyholder_connect(struct loop *loop, struct store *store, const struct keyholder_line *line)
{
    ticket_keys_start(loop, store);
    return key_calls_start(loop, line);
}

size_t pause_for_keyholder(struct key_request request, bool is_slow, void *output, size_t capacity)
{
    struct key_call call = {.request = request, .is_slow = is_slow, .output = writer_on(output, capacity)};
    if (!running_wake || !ASYNC_get_current_job() || !key_call_begin(&call))
        return 0;
    do
        call.wake = running_wake;
    while (ASYNC_pause_job() && running_wake && !call.is_done);
    key_call_end(&call);
    return running_wake ? call.output.length : 0;
}

bool pause_was_abandoned(void)
{
    return !running_wake;
}

int keyholder_handshake(SSL *tls, struct timer *wake)
{
    running_wake = wake;
    SSL_set_mode(tls, SSL_MODE_ASYNC);
    int result = SSL_do_handshake(tls);
    SSL_clear_mode(tls, SSL_MODE_ASYNC);
    running_wake = NULL;
    return result;
}

void keyholder_abandon(SSL *tls)
{
    if (!SSL_waiting_for_async(tls))
        return;
    keyholder_handshake(tls, NULL);
    ERR_clear_error();
}
