/*
 * A DNS load client that costs no more than the servers it measures, and checks every reply.
 *
 *   dns_load PORT FILE
 *
 * Sends each case in FILE once to 127.0.0.1, and prints how many were answered. A case is the query, the rcode, the
 * number of answer records, and bytes that the reply must contain; query and bytes each follow a length of one byte.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>

/* Each client has one batch under way, and all together fit a default socket buffer. */
enum {
    CLIENTS = 3,
    BATCH = 64,
    REPLY_SIZE = 1232,
    SPINS = 1000,
    PATIENCE_SECONDS = 10
};

struct client {
    int fd;
    unsigned awaited;
    const uint8_t *cases[BATCH];
};

static uint8_t *next_case;
static const uint8_t *end_of_cases;

static void send_batch(struct client *client)
{
    struct mmsghdr messages[BATCH];
    struct iovec vectors[BATCH];
    unsigned count = 0;
    for (; count < BATCH && next_case < end_of_cases; count++) {
        uint8_t *query = next_case + 1;
        query[0] = 0;
        query[1] = (uint8_t)count;
        client->cases[count] = next_case;
        vectors[count] = (struct iovec){query, *next_case};
        messages[count].msg_hdr = (struct msghdr){.msg_iov = &vectors[count], .msg_iovlen = 1};
        next_case += 1 + *next_case + 2;
        next_case += 1 + *next_case;
    }
    if (sendmmsg(client->fd, messages, count, 0) != (int)count)
        err(1, "cannot send");
    client->awaited = count;
}

static void check(struct client *client, const uint8_t *reply, size_t length)
{
    const uint8_t *asked = length >= 12 && reply[1] < BATCH ? client->cases[reply[1]] : NULL;
    if (!asked)
        errx(1, "a reply belongs to no query");
    client->cases[reply[1]] = NULL;
    const uint8_t *expected = asked + 1 + *asked;
    if ((reply[2] & 0x86) != 0x84 || (reply[3] & 15) != expected[0] || reply[7] != expected[1] ||
        !memmem(reply, length, expected + 3, expected[2]))
        errx(1, "a reply is wrong: rcode %u with %u answers", reply[3] & 15, reply[7]);
}

/* It spins before it sleeps, so that on a quiet machine no server pays for waking it. */
static unsigned receive_batch(struct client *client)
{
    static uint8_t replies[BATCH][REPLY_SIZE];
    struct mmsghdr messages[BATCH];
    struct iovec vectors[BATCH];
    for (unsigned i = 0; i < BATCH; i++) {
        vectors[i] = (struct iovec){replies[i], REPLY_SIZE};
        messages[i].msg_hdr = (struct msghdr){.msg_iov = &vectors[i], .msg_iovlen = 1};
    }
    unsigned answered = client->awaited;
    for (unsigned tries = 0; client->awaited; tries++) {
        int count =
            recvmmsg(client->fd, messages, client->awaited, tries < SPINS ? MSG_DONTWAIT : MSG_WAITFORONE, NULL);
        if (count < 0 && (errno != EAGAIN || tries >= SPINS))
            err(1, "a query was not answered");
        for (int i = 0; i < count; i++, client->awaited--)
            check(client, replies[i], messages[i].msg_len);
    }
    return answered;
}

static void map_cases(const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &status) != 0)
        err(1, "cannot open %s", path);
    next_case = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    if (next_case == MAP_FAILED)
        err(1, "cannot map %s", path);
    end_of_cases = next_case + status.st_size;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: dns_load PORT FILE");
    map_cases(argv[2]);
    struct sockaddr_in server = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)atoi(argv[1])),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    static struct client clients[CLIENTS];
    for (unsigned i = 0; i < CLIENTS; i++) {
        clients[i].fd = socket(AF_INET, SOCK_DGRAM, 0);
        struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
        setsockopt(clients[i].fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        if (connect(clients[i].fd, (struct sockaddr *)&server, sizeof server) != 0)
            err(1, "cannot connect");
        send_batch(&clients[i]);
    }

    unsigned long answered = 0;
    for (unsigned turn = 0; clients[turn].awaited; turn = (turn + 1) % CLIENTS) {
        answered += receive_batch(&clients[turn]);
        send_batch(&clients[turn]);
    }
    printf("%lu\n", answered);
    return 0;
}
