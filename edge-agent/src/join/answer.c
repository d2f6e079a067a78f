#include "join/answer.h"

#include "base/writer.h"

#include <llhttp.h>

enum {
    MAX_MEMORY = 4 << 20
};

static int on_body(llhttp_t *parser, const char *data, size_t length)
{
    write_bytes(parser->data, bytes_of(data, length));
    return HPE_OK;
}

static int on_complete(llhttp_t *parser)
{
    return parser->status_code < 200 ? HPE_OK : HPE_PAUSED;
}

enum answer_progress join_answer_parse(struct bytes received, bool has_ended, struct join_answer *answer)
{
    static const llhttp_settings_t settings = {.on_body = on_body, .on_message_complete = on_complete};
    *answer = (struct join_answer){.arena = arena_with_limit(MAX_MEMORY)};
    struct writer body = writer_on(arena_allocate(&answer->arena, received.length + 1), received.length);
    if (!body.data)
        return ANSWER_MALFORMED;
    llhttp_t parser;
    llhttp_init(&parser, HTTP_RESPONSE, &settings);
    parser.data = &body;
    llhttp_errno_t outcome = llhttp_execute(&parser, (const char *)received.data, received.length);
    if (outcome == HPE_OK && has_ended)
        outcome = llhttp_finish(&parser);
    if (outcome != HPE_PAUSED)
        return outcome == HPE_OK && !has_ended ? ANSWER_PARTIAL : ANSWER_MALFORMED;
    answer->status = parser.status_code;
    struct parsed_body parsed = body_parse((struct body_input){BODY_JSON, .data = writer_bytes(&body)}, &answer->arena);
    if (!parsed.fault && !parsed.lacked_room)
        answer->body = parsed;
    return ANSWER_WHOLE;
}

void join_answer_clear(struct join_answer *answer)
{
    arena_clear(&answer->arena);
    *answer = (struct join_answer){0};
}

static const char *printable_copy(struct arena *arena, struct bytes value)
{
    uint8_t *copy = arena_allocate(arena, value.length + 1);
    if (!copy)
        return "";
    for (size_t i = 0; i < value.length; i++) {
        uint8_t byte = value.data[i];
        copy[i] = (byte < ' ' && byte != '\n') || byte == 0x7f ? '?' : byte;
    }
    copy[value.length] = '\0';
    return (const char *)copy;
}

const char *join_answer_text(struct join_answer *answer, const char *path)
{
    for (size_t i = 0; i < answer->body.count; i++) {
        struct bytes name = answer->body.items[i].name;
        if (bytes_take_prefix_ignoring_case(&name, BYTES("json.")) && bytes_equal(name, bytes_of_text(path)))
            return printable_copy(&answer->arena, answer->body.items[i].value);
    }
    return "";
}
