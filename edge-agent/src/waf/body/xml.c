/* On expat, which loads no external entity unless it is given a way to. */
#include "base/writer.h"
#include "waf/body/parser.h"

#define XML_DTD /* Without it, older headers hide the limits on entities. */
#include <expat.h>

/* No encoding grows more than threefold in UTF-8. What is beyond that comes from entities. */
enum {
    MAX_GROWTH = 4,
    FREE_GROWTH = 1024,
};

struct xml {
    struct body_parser *parser;
    XML_Parser expat;
    struct writer text;
    size_t allowance; /* For names, attributes and text. */
    size_t depth;
    const char *fault;
};

static void stop(struct xml *xml, const char *fault)
{
    xml->fault = fault;
    XML_StopParser(xml->expat, XML_FALSE);
}

static bool spend(struct xml *xml, size_t length)
{
    bool is_within = length <= xml->allowance;
    if (is_within)
        xml->allowance -= length;
    else
        stop(xml, "the XML's entities expand too far");
    return is_within;
}

static void add_attribute(struct xml *xml, struct bytes name, struct bytes value)
{
    if (bytes_equal(name, BYTES("xmlns")) || bytes_start_with(name, BYTES("xmlns:")))
        return;
    uint8_t *copy =
        spend(xml, name.length + value.length + 4) ? parser_allocate(xml->parser, name.length + value.length) : NULL;
    if (!copy)
        return;
    memcpy(copy, name.data, name.length);
    memcpy(copy + name.length, value.data, value.length);
    parser_add(xml->parser, ITEM_XML_ATTRIBUTE, bytes_of(copy, name.length),
               bytes_of(copy + name.length, value.length));
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct xml *xml = context;
    if (++xml->depth > BODY_MAX_DEPTH)
        stop(xml, "the XML is nested too deeply");
    if (!spend(xml, strlen(name)))
        return;
    for (; *attributes && !xml->fault; attributes += 2)
        add_attribute(xml, bytes_of_text(attributes[0]), bytes_of_text(attributes[1]));
}

static void on_end(void *context, __attribute__((unused)) const char *name)
{
    ((struct xml *)context)->depth--;
}

static void on_text(void *context, const char *text, int length)
{
    struct xml *xml = context;
    if (spend(xml, (size_t)length))
        write_bytes(&xml->text, bytes_of(text, (size_t)length));
}

/* These agree with ASCII, which is all that rules look for. Others, such as UTF-7 and EBCDIC, could hide anything. */
static int on_encoding(__attribute__((unused)) void *context, const char *name, XML_Encoding *encoding)
{
    struct bytes rest = bytes_of_text(name);
    for (size_t byte = 0; byte < COUNT_OF(encoding->map); byte++)
        encoding->map[byte] = (int)byte;
    return bytes_take_prefix_ignoring_case(&rest, BYTES("iso-8859-")) ||
           bytes_take_prefix_ignoring_case(&rest, BYTES("windows-125")) ||
           bytes_equal_ignoring_case(rest, BYTES("utf8"));
}

static void listen_to(struct xml *xml)
{
    XML_SetUserData(xml->expat, xml);
    XML_SetElementHandler(xml->expat, on_start, on_end);
    XML_SetCharacterDataHandler(xml->expat, on_text);
    XML_SetUnknownEncodingHandler(xml->expat, on_encoding, NULL);
    /* For entities that expand to nothing, or inside one attribute, where no handler is called. */
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(xml->expat, MAX_GROWTH);
    XML_SetBillionLaughsAttackProtectionActivationThreshold(xml->expat, xml->allowance);
}

void parse_xml(struct body_parser *parser)
{
    struct bytes data = parser->input.data;
    size_t allowance = MAX_GROWTH * data.length + FREE_GROWTH;
    struct xml xml = {.parser = parser, .text = writer_on(parser_allocate(parser, allowance), allowance)};
    xml.allowance = allowance;
    if (!xml.text.data || data.length > INT32_MAX || !(xml.expat = XML_ParserCreate(NULL))) {
        parser->parsed.lacked_room = true;
        return;
    }
    listen_to(&xml);
    bool is_sound = XML_Parse(xml.expat, (const char *)data.data, (int)data.length, !parser->input.is_cut);
    parser_add(parser, ITEM_XML_TEXT, BYTES(""), writer_bytes(&xml.text));
    if (!is_sound) {
        XML_Index offset = XML_GetCurrentByteIndex(xml.expat);
        struct bytes rest = offset > 0 && (size_t)offset <= data.length ? bytes_after(data, (size_t)offset) : data;
        parser_fail(parser, xml.fault ? xml.fault : "the XML is not well formed", rest);
    }
    XML_ParserFree(xml.expat);
}
