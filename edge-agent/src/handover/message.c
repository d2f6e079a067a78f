#include "handover/message.h"

#include "base/reader.h"

void handover_write(struct writer *writer, const struct handover_message *message)
{
    write_u8(writer, HANDOVER_VERSION);
    write_u8(writer, (uint8_t)message->kind);
    for (size_t i = 0; i < COUNT_OF(message->numbers); i++)
        write_u32(writer, message->numbers[i]);
    write_text(writer, message->text);
}

bool handover_read(struct bytes packet, struct handover_message *message)
{
    if (packet.length < 2)
        return false;
    struct reader reader = reader_on(packet);
    *message = (struct handover_message){.version = read_u8(&reader), .kind = HANDOVER_KINDS};
    uint8_t kind = read_u8(&reader);
    if (message->version != HANDOVER_VERSION && kind != HANDOVER_REFUSAL)
        return true;
    if (kind >= HANDOVER_KINDS || reader.rest.length < sizeof message->numbers)
        return false;
    message->kind = kind;
    for (size_t i = 0; i < COUNT_OF(message->numbers); i++)
        message->numbers[i] = read_u32(&reader);
    struct bytes text = reader.rest;
    if (text.length >= sizeof message->text || memchr(text.data, '\0', text.length))
        return false;
    memcpy(message->text, text.data, text.length);
    return true;
}
