/* Reads datagrams a batch at a time, and sends replies from the address that their client wrote to. */
#pragma once

#include "spectrum/preface.h"

#include <sys/socket.h>

enum {
    DATAGRAM_BATCH = 16,
    DATAGRAM_ROOM = 1 << 16,
};

struct datagrams {
    struct mmsghdr messages[DATAGRAM_BATCH];
    struct datagram_slot {
        union endpoint sender;
        struct iovec vector;
        _Alignas(struct cmsghdr) uint8_t note[CMSG_SPACE(sizeof(struct in6_pktinfo))];
        uint8_t payload[DATAGRAM_ROOM];
    } slots[DATAGRAM_BATCH];
};

/* How many came, or -1 with errno set. They last until the next call. */
int datagrams_receive(struct datagrams *batch, int fd);
struct bytes datagram_payload(const struct datagrams *batch, size_t index);

/* `bound` is the socket's address, which may be a wildcard. Fails for a datagram that was sent to many. */
bool datagram_passage(struct datagrams *batch, size_t index, const union endpoint *bound, struct passage *passage);

/* What the kernel has no room for is dropped, as a router would drop it. */
void datagram_reply(int fd, const struct passage *passage, struct bytes payload);
