#include "control/validate_spectrum.h"

#include "control/validate.h"
#include "store/route.h"

enum {
    MAX_ALLOTMENTS = 256,
    MAX_REPLY_FACTOR = 1000,
};

bool validate_spectrum_allotments(const Selvedge__SpectrumAllotments *message, struct problem *problem)
{
    if (message->n_allotments > MAX_ALLOTMENTS)
        return refuse(problem, "there are more than %d", MAX_ALLOTMENTS);
    for (size_t i = 0; i < message->n_allotments; i++) {
        const Selvedge__SpectrumAllotment *each = message->allotments[i];
        if (!each->first_port || each->first_port > each->last_port || each->last_port > UINT16_MAX)
            return refuse(problem, "a range of ports is malformed");
        if (!each->udp_reply_factor || each->udp_reply_factor > MAX_REPLY_FACTOR)
            return refuse(problem, "a reply factor is not from 1 to %d", MAX_REPLY_FACTOR);
    }
    return true;
}

static bool validate_modes(const Selvedge__SpectrumPort *port, bool is_udp, struct problem *problem)
{
    if (!protobuf_c_enum_descriptor_get_value(&selvedge__spectrum_port__tls__descriptor, (int)port->tls) ||
        !protobuf_c_enum_descriptor_get_value(&selvedge__spectrum_port__preface__descriptor, (int)port->preface) ||
        port->base.n_unknown_fields)
        return refuse(problem, "it has a setting that is unknown to this edge");
    if (is_udp && (port->tls || port->preface == SELVEDGE__SPECTRUM_PORT__PREFACE__PROXY_V1))
        return refuse(problem, "TLS and version 1 of the PROXY protocol need TCP");
    return is_udp || port->preface != SELVEDGE__SPECTRUM_PORT__PREFACE__SIMPLE ||
           refuse(problem, "the Simple Proxy Protocol needs UDP");
}

bool validate_spectrum_port(const Selvedge__SpectrumPort *port, struct bytes key, struct problem *problem)
{
    if (port->application_id.len != STORE_ID_SIZE)
        return refuse(problem, "its application's id is not %d bytes", STORE_ID_SIZE);
    if (!is_hostname(port->host))
        return refuse(problem, "its host name is malformed");
    if (!port->n_origins || port->n_origins > STORE_MAX_ORIGINS)
        return refuse(problem, "it needs from 1 to %d origins", STORE_MAX_ORIGINS);
    for (size_t i = 0; i < port->n_origins; i++)
        if (!validate_origin(port->origins[i], problem))
            return false;
    return validate_modes(port, key.data[0] == IPPROTO_UDP, problem);
}
