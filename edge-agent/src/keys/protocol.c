#include "keys/protocol.h"

void write_key_request(struct writer *writer, const struct key_request *request)
{
    write_u8(writer, (uint8_t)request->operation);
    write_bytes(writer, bytes_of(request->zone_id, STORE_ID_SIZE));
    write_bytes(writer, bytes_of(request->certificate_id, STORE_ID_SIZE));
    write_u16(writer, (uint16_t)request->input.length);
    write_bytes(writer, request->input);
}

bool read_key_request(struct reader *reader, struct key_request *request)
{
    request->operation = read_u8(reader);
    request->zone_id = read_bytes(reader, STORE_ID_SIZE).data;
    request->certificate_id = read_bytes(reader, STORE_ID_SIZE).data;
    request->input = read_bytes(reader, read_u16(reader));
    return !reader->failed;
}
