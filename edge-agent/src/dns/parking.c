#include "dns/parking.h"

#include "dns/answer.h"
#include "dns/waiting.h"

#include <stdlib.h>

enum {
    MAX_PARKED = 2048 /* Half of the keyholder's queue, so that handshakes find room. */
};

struct parked {
    struct signature_wait wait;
    struct store *store;
    int fd;
    struct dns_query query;
    uint8_t question[DOMAIN_MAX_NAME + 4];
    struct msghdr message;
    union endpoint peer;
    _Alignas(struct cmsghdr) uint8_t destination[CMSG_SPACE(sizeof(struct in6_pktinfo))];
};

static size_t parked_count;

static void release(struct parked *parked)
{
    parked_count--;
    free(parked);
}

static void on_signed(struct timer *timer)
{
    struct parked *parked = CONTAINER_OF(timer, struct parked, wait.wake);
    signature_wait_end(&parked->wait);
    uint8_t reply[DNS_EDNS_UDP_SIZE];
    struct dns_subject subject;
    size_t length = dns_answer_query(store_view_begin(parked->store), &parked->query, DNS_OVER_UDP, reply, &subject);
    bool waits_again = signature_wait_begin(&parked->wait, &subject);
    store_view_end(parked->store);
    if (waits_again)
        return;
    parked->message.msg_iov = &(struct iovec){reply, length};
    sendmsg(parked->fd, &parked->message, 0);
    release(parked);
}

void dns_park(struct store *store, int fd, const struct msghdr *reply, const struct dns_query *query,
              const struct dns_subject *subject)
{
    struct parked *parked = parked_count < MAX_PARKED ? malloc(sizeof *parked) : NULL;
    if (!parked)
        return;
    parked_count++;
    *parked =
        (struct parked){.wait.wake.on_expiry = on_signed, .store = store, .fd = fd, .query = *query, .message = *reply};
    parked->query.question.data = parked->query.name.data =
        memcpy(parked->question, query->question.data, query->question.length);
    parked->message.msg_name = memcpy(&parked->peer, reply->msg_name, reply->msg_namelen);
    parked->message.msg_control = memcpy(parked->destination, reply->msg_control, reply->msg_controllen);
    if (!signature_wait_begin(&parked->wait, subject))
        release(parked);
}

bool dns_parking_is_empty(void)
{
    return !parked_count;
}
