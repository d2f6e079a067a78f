#include "control/vetter.h"

#include "cache_rules/policy.h"
#include "firewall/policy.h"
#include "store/format.h"
#include "traffic/policy.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    CPU_SECONDS = 3,
    PATIENCE_SECONDS = 15,
    MAX_STALE_ANSWERS = 1024,
    KEPT_BYTES = 1 << 20,
};

struct vetter_desk {
    uint8_t entry[MAX_VETTED_MIB << 20];
    _Atomic uint64_t in_hand; /* The question being worked on, or 0. A new vetter thus knows what ended the last. */
};

struct question {
    uint64_t number;
    uint64_t length;
    uint64_t kind;
};

enum finding {
    SOUND,
    FAULTY,
    FATAL,
    LACKED_MEMORY,
};

/* Control trusts none of it, so it has no type with invalid values. */
struct answer {
    uint64_t number;
    uint8_t finding;
    uint8_t rule_id_length;
    uint8_t rule_id[FIREWALL_ID_SIZE];
    char reason[256];
};

bool vetter_line_open(struct vetter_line *line)
{
    int ends[2];
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    void *desk = mmap(NULL, sizeof *line->desk, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (desk == MAP_FAILED || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *line = (struct vetter_line){ends[0], ends[1], desk};
    return setsockopt(line->control_end, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
           setsockopt(line->control_end, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0;
}

void vetter_line_leave(const struct vetter_line *line, int kept_end)
{
    if (line->control_end != kept_end)
        close(line->control_end);
    if (line->vetter_end != kept_end)
        close(line->vetter_end);
    if (kept_end < 0)
        munmap(line->desk, sizeof *line->desk);
}

static bool is_sound(uint64_t kind, struct bytes packed, struct firewall_fault *fault)
{
    if (traffic_has_kind((uint8_t)kind))
        return traffic_policy_is_sound((uint8_t)kind, packed, fault);
    if (kind == KIND_CACHE_POLICY)
        return cache_policy_is_sound(packed, fault);
    struct firewall_policy *policy = kind == KIND_FIREWALL ? firewall_policy_load(packed, fault) : NULL;
    struct waf_set *set = kind == KIND_FIREWALL ? NULL : firewall_set_load(packed, fault);
    bool is_loaded = policy || set;
    firewall_policy_destroy(policy);
    if (set)
        waf_set_release(set);
    return is_loaded;
}

static void load(uint64_t kind, struct bytes packed, struct answer *answer)
{
    struct firewall_fault fault;
    answer->finding = is_sound(kind, packed, &fault) ? SOUND : fault.lacked_memory ? LACKED_MEMORY : FAULTY;
    answer->rule_id_length = fault.is_in_rule ? FIREWALL_ID_SIZE : 0;
    memcpy(answer->rule_id, fault.rule_id, sizeof answer->rule_id);
    memcpy(answer->reason, fault.reason, sizeof answer->reason);
}

/* When the time is up, the kernel ends the process. */
static void allow_cpu_time(time_t seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

void vetter_serve(const struct vetter_line *line)
{
    struct vetter_desk *desk = line->desk;
    struct answer answer = {.number = atomic_exchange(&desk->in_hand, 0), .finding = FATAL};
    for (struct question question;;) {
        if (answer.number && write(line->vetter_end, &answer, sizeof answer) != sizeof answer)
            return;
        if (read(line->vetter_end, &question, sizeof question) != sizeof question ||
            question.length > sizeof desk->entry)
            return;
        answer.number = question.number;
        desk->in_hand = question.number;
        allow_cpu_time(CPU_SECONDS);
        load(question.kind, bytes_of(desk->entry, question.length), &answer);
        allow_cpu_time(0);
        desk->in_hand = 0;
    }
}

/* Answers to questions that an earlier control asked, or that this one gave up on, are passed over. */
static bool ask(const struct vetter_line *line, uint8_t kind, struct bytes packed, struct answer *answer)
{
    struct question question = {.length = packed.length, .kind = kind};
    if (packed.length > sizeof line->desk->entry ||
        getrandom(&question.number, sizeof question.number, 0) != sizeof question.number)
        return false;
    question.number |= 1;
    if (packed.length)
        memcpy(line->desk->entry, packed.data, packed.length);
    if (write(line->control_end, &question, sizeof question) != sizeof question)
        return false;
    for (unsigned stale = 0; stale < MAX_STALE_ANSWERS; stale++) {
        ssize_t length = read(line->control_end, answer, sizeof *answer);
        if (length == sizeof *answer && answer->number == question.number)
            return true;
        if (length < 0 && errno != EINTR)
            break;
    }
    return false;
}

static bool refuse_as_faulty(const struct answer *answer, struct problem *problem)
{
    struct firewall_fault fault;
    firewall_fail(&fault, "%.*s", (int)sizeof answer->reason, answer->reason);
    if (!answer->rule_id_length)
        return refuse(problem, "%s", fault.reason);
    char id[2 * FIREWALL_ID_SIZE + 1] = "";
    struct writer writer = writer_on(id, sizeof id - 1);
    write_hex(&writer, bytes_of(answer->rule_id, sizeof answer->rule_id));
    return refuse(problem, "rule %s: %s", id, fault.reason);
}

bool vet_entry(const struct vetter_line *line, uint8_t kind, struct bytes packed, struct problem *problem)
{
    struct answer answer;
    if (!line)
        load(kind, packed, &answer);
    else if (!ask(line, kind, packed, &answer))
        return cannot_now(problem, "the process that tries patterns does not answer");
    if (line && packed.length > KEPT_BYTES)
        madvise(line->desk->entry + KEPT_BYTES, sizeof line->desk->entry - KEPT_BYTES, MADV_REMOVE);
    switch (answer.finding) {
    case SOUND:
        return true;
    case LACKED_MEMORY:
        return out_of_memory(problem);
    case FAULTY:
        return refuse_as_faulty(&answer, problem);
    default:
        return refuse(problem, "loading it crashed, or took more than %d seconds", CPU_SECONDS);
    }
}
