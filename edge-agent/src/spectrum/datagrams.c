#include "spectrum/datagrams.h"

int datagrams_receive(struct datagrams *batch, int fd)
{
    for (size_t i = 0; i < DATAGRAM_BATCH; i++) {
        struct datagram_slot *slot = &batch->slots[i];
        slot->vector = (struct iovec){slot->payload, sizeof slot->payload};
        batch->messages[i].msg_hdr = (struct msghdr){
            .msg_name = &slot->sender,
            .msg_namelen = sizeof slot->sender,
            .msg_iov = &slot->vector,
            .msg_iovlen = 1,
            .msg_control = slot->note,
            .msg_controllen = sizeof slot->note,
        };
    }
    return recvmmsg(fd, batch->messages, DATAGRAM_BATCH, MSG_DONTWAIT, NULL);
}

struct bytes datagram_payload(const struct datagrams *batch, size_t index)
{
    return bytes_of(batch->slots[index].payload, batch->messages[index].msg_len);
}

bool datagram_passage(struct datagrams *batch, size_t index, const union endpoint *bound, struct passage *passage)
{
    *passage = (struct passage){IPPROTO_UDP, batch->slots[index].sender, *bound};
    struct cmsghdr *note = CMSG_FIRSTHDR(&batch->messages[index].msg_hdr);
    if (!note)
        return true;
    if (note->cmsg_level == IPPROTO_IP) {
        const struct in_pktinfo *arrival = (const struct in_pktinfo *)CMSG_DATA(note);
        passage->edge.v4.sin_addr = arrival->ipi_addr;
        return arrival->ipi_addr.s_addr == arrival->ipi_spec_dst.s_addr;
    }
    passage->edge.v6.sin6_addr = ((const struct in6_pktinfo *)CMSG_DATA(note))->ipi6_addr;
    return !IN6_IS_ADDR_MULTICAST(&passage->edge.v6.sin6_addr);
}

static void add_note(struct msghdr *message, int level, int type, struct bytes value)
{
    struct cmsghdr *note = message->msg_control;
    *note = (struct cmsghdr){.cmsg_len = CMSG_LEN(value.length), .cmsg_level = level, .cmsg_type = type};
    memcpy(CMSG_DATA(note), value.data, value.length);
    message->msg_controllen = CMSG_SPACE(value.length);
}

void datagram_reply(int fd, const struct passage *passage, struct bytes payload)
{
    _Alignas(struct cmsghdr) uint8_t note[CMSG_SPACE(sizeof(struct in6_pktinfo))] = {0};
    struct msghdr message = {
        .msg_name = (void *)&passage->client,
        .msg_namelen = endpoint_size(&passage->client),
        .msg_iov = &(struct iovec){(void *)payload.data, payload.length},
        .msg_iovlen = 1,
        .msg_control = note,
    };
    if (passage->edge.any.sa_family == AF_INET) {
        struct in_pktinfo source = {.ipi_spec_dst = passage->edge.v4.sin_addr};
        add_note(&message, IPPROTO_IP, IP_PKTINFO, bytes_of(&source, sizeof source));
    } else {
        struct in6_pktinfo source = {.ipi6_addr = passage->edge.v6.sin6_addr};
        add_note(&message, IPPROTO_IPV6, IPV6_PKTINFO, bytes_of(&source, sizeof source));
    }
    sendmsg(fd, &message, MSG_DONTWAIT);
}
