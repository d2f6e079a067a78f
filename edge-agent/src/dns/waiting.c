#include "dns/waiting.h"

enum {
    /* The set or the key may change between the keyholder's look at the store and the server's next. */
    MAX_ATTEMPTS = 3
};

static bool call_keyholder(struct signature_wait *wait, const struct dns_subject *subject)
{
    uint8_t owner[DOMAIN_MAX_NAME];
    struct writer input = writer_on(wait->input, sizeof wait->input);
    write_u16(&input, subject->unsigned_type);
    write_bytes(&input, domain_from_path(subject->unsigned_owner, owner));
    if (subject->is_balanced)
        write_bytes(&input, bytes_of(&subject->selection, sizeof subject->selection));
    memcpy(wait->zone_id, subject->zone_id, STORE_ID_SIZE);
    wait->is_signed = false;
    wait->call = (struct key_call){
        .request = {KEY_SIGN_SET, wait->zone_id, wait->zone_id, writer_bytes(&input)},
        .output = writer_on(&wait->is_signed, sizeof wait->is_signed),
        .wake = &wait->wake,
    };
    return key_call_begin(&wait->call);
}

bool signature_wait_begin(struct signature_wait *wait, const struct dns_subject *subject)
{
    bool has_hope = !wait->attempts || (wait->is_signed && wait->attempts < MAX_ATTEMPTS);
    wait->is_waiting = subject->unsigned_type && has_hope && call_keyholder(wait, subject);
    wait->attempts = wait->is_waiting ? wait->attempts + 1 : 0;
    return wait->is_waiting;
}

void signature_wait_end(struct signature_wait *wait)
{
    if (!wait->is_waiting)
        return;
    key_call_end(&wait->call);
    timer_stop(&wait->wake);
    wait->is_waiting = false;
}
