/*
 * What a running edge and its successor say to each other, one message to a packet.
 *
 *     successor   HELLO              YIELD           SERVING
 *     incumbent        ITEM... END        AGREED            AGREED
 *
 * The version also stands for the labels of items, and for the layout of the memory that is handed on: pins, journals
 * and spent tokens. An item that a successor does not know is closed, so a new one needs no new version.
 */
#pragma once

#include "base/writer.h"

enum {
    HANDOVER_VERSION = 1,
    HANDOVER_TEXT_SIZE = 160,
    HANDOVER_MESSAGE_SIZE = 2 + 3 * 4 + HANDOVER_TEXT_SIZE,
};

enum handover_kind {
    HANDOVER_REFUSAL, /* In place of any answer, with the reason as text. It looks the same in every version. */
    HANDOVER_HELLO,
    HANDOVER_ITEM, /* Carries a descriptor, with its label as text. */
    HANDOVER_END,
    HANDOVER_YIELD,   /* Asks the incumbent to end its control. */
    HANDOVER_SERVING, /* Asks it to drain. Once that is agreed, there is no way back. */
    HANDOVER_AGREED,
    HANDOVER_KINDS,
};

struct handover_message {
    uint8_t version; /* Only when read. */
    enum handover_kind kind;
    union {
        uint32_t numbers[3];
        struct {
            uint32_t cores;
            uint32_t patience_seconds;
            uint32_t drain_seconds;
        } hello;
        uint32_t note;   /* Of an item. */
        uint32_t shares; /* At the end: how many sockets each of the servers' addresses has. */
    };
    char text[HANDOVER_TEXT_SIZE];
};

void handover_write(struct writer *writer, const struct handover_message *message);

/* Of a message of another version, unless it is a refusal, only `version` is read, and the kind is HANDOVER_KINDS. */
bool handover_read(struct bytes packet, struct handover_message *message);
