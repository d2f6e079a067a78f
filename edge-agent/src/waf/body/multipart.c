/* RFC 7578. Applications disagree on everything that it leaves open, so whatever could be read in two ways is a fault.
 */
#include "base/writer.h"
#include "waf/body/parameters.h"

#define LINE_END BYTES("\r\n")

enum {
    MAX_BOUNDARY = 70
};

/* What a part's Content-Disposition says. Each is NULL if it is not given. */
struct disposition {
    struct bytes name;
    struct bytes filename;
    struct bytes encoded_filename;
};

/* `text.length` if it is not there. */
static size_t find(struct bytes text, struct bytes wanted)
{
    const uint8_t *found = text.length ? memmem(text.data, text.length, wanted.data, wanted.length) : NULL;
    return found ? (size_t)(found - text.data) : text.length;
}

static size_t count_ignoring_case(struct bytes text, struct bytes wanted)
{
    size_t count = 0;
    for (size_t i = 0; i + wanted.length <= text.length; i++)
        count += bytes_equal_ignoring_case(bytes_of(text.data + i, wanted.length), wanted);
    return count;
}

/* Writes two dashes and the boundary. */
static bool write_delimiter(struct body_parser *parser, struct writer *delimiter)
{
    struct bytes rest = parser->input.content_type;
    rest = bytes_after(rest, find(rest, BYTES(";")));
    struct bytes boundary = {0};
    struct parameter parameter;
    enum parameter_outcome outcome;
    while ((outcome = take_parameter(parser, &rest, &parameter)) == PARAMETER_READ)
        if (bytes_equal_ignoring_case(parameter.name, BYTES("boundary")))
            boundary = parameter.value;
    write_text(delimiter, "--");
    write_bytes(delimiter, boundary);
    /* PHP takes the first place where the word stands, even inside another parameter. */
    size_t mentions = count_ignoring_case(parser->input.content_type, BYTES("boundary"));
    return outcome == PARAMETER_NONE_LEFT && boundary.length && !delimiter->overflowed &&
           mentions == 1 + count_ignoring_case(boundary, BYTES("boundary"));
}

static bool read_disposition(struct body_parser *parser, struct bytes rest, struct disposition *disposition)
{
    skip_blanks(&rest);
    if (disposition->name.data || !bytes_take_prefix_ignoring_case(&rest, BYTES("form-data")))
        return false;
    struct parameter parameter;
    enum parameter_outcome outcome;
    while ((outcome = take_parameter(parser, &rest, &parameter)) == PARAMETER_READ) {
        struct bytes *known = NULL;
        if (bytes_equal_ignoring_case(parameter.name, BYTES("name")))
            known = &disposition->name;
        else if (bytes_equal_ignoring_case(parameter.name, BYTES("filename")))
            known = &disposition->filename;
        else if (bytes_equal_ignoring_case(parameter.name, BYTES("filename*")))
            known = &disposition->encoded_filename;
        if (known ? known->data != NULL : find(parameter.name, BYTES("*")) < parameter.name.length)
            return false;
        if (known)
            *known = parameter.value;
    }
    return outcome == PARAMETER_NONE_LEFT && disposition->name.data &&
           (disposition->filename.data || !disposition->encoded_filename.data);
}

static bool is_header_line(struct bytes line)
{
    size_t colon = find(line, BYTES(":"));
    for (size_t i = 0; i < line.length; i++)
        if (i < colon ? line.data[i] <= ' ' || line.data[i] > '~' : line.data[i] < ' ' && line.data[i] != '\t')
            return false;
    return colon && colon < line.length;
}

/* `head` is whole lines. Gives a fault or NULL. */
static const char *read_head(struct body_parser *parser, struct bytes head, struct disposition *disposition)
{
    size_t first = parser->parsed.count;
    while (head.length) {
        struct bytes line = bytes_of(head.data, find(head, LINE_END));
        head = bytes_after(head, line.length + LINE_END.length);
        if (!is_header_line(line))
            return "a multipart header is malformed";
        parser_add(parser, ITEM_PART_HEADER, BYTES(""), line);
        if (bytes_take_prefix_ignoring_case(&line, BYTES("Content-Disposition:")) &&
            !read_disposition(parser, line, disposition))
            return "a multipart Content-Disposition is malformed or ambiguous";
    }
    for (size_t i = first; i < parser->parsed.count && disposition->name.data; i++)
        parser->parsed.items[i].name = disposition->name;
    return disposition->name.data ? NULL : "a multipart part has no name";
}

static void add_file(struct body_parser *parser, const struct disposition *disposition, size_t size)
{
    parser->parsed.file_bytes += size;
    parser_add(parser, ITEM_FILE, disposition->name, disposition->filename);
    /* Its charset and language come first, each ended by an apostrophe. */
    struct bytes other = disposition->encoded_filename;
    for (int i = 0; i < 2 && find(other, BYTES("'")) < other.length; i++)
        other = bytes_after(other, find(other, BYTES("'")) + 1);
    other = parser_percent_decode(parser, other, false);
    if (other.length && !bytes_equal(other, disposition->filename))
        parser_add(parser, ITEM_FILE, disposition->name, other);
}

/* `part` runs from its first header to the next delimiter, or to the cut. Gives a fault or NULL. */
static const char *read_part(struct body_parser *parser, struct bytes part, bool is_cut)
{
    size_t gap = find(part, BYTES("\r\n\r\n"));
    if (gap == part.length)
        return is_cut ? NULL : "a multipart part has no empty line";
    struct bytes content = bytes_after(part, gap + 2 * LINE_END.length);
    if (!is_cut && content.length) {
        content.length -= content.length < LINE_END.length ? content.length : LINE_END.length;
        if (!bytes_equal(bytes_after(part, part.length - LINE_END.length), LINE_END))
            return "a multipart boundary does not start a line";
    }
    struct disposition disposition = {0};
    const char *fault = read_head(parser, bytes_of(part.data, gap + LINE_END.length), &disposition);
    if (fault)
        return fault;
    /* Some applications take a file without a name for an ordinary field. */
    if (disposition.filename.length)
        add_file(parser, &disposition, content.length);
    else
        parser_add(parser, ITEM_ARGUMENT, disposition.name, content);
    return NULL;
}

/* `rest` follows a delimiter. Gives a fault or NULL, and leaves in `rest` what was not read. */
static const char *read_parts(struct body_parser *parser, struct bytes delimiter, struct bytes *rest)
{
    bool is_cut = parser->input.is_cut;
    while (!bytes_take_prefix_ignoring_case(rest, BYTES("--"))) {
        skip_blanks(rest);
        if (!bytes_take_prefix_ignoring_case(rest, LINE_END))
            return is_cut && rest->length < LINE_END.length ? NULL : "a multipart boundary does not end its line";
        struct bytes part = bytes_of(rest->data, find(*rest, delimiter));
        bool is_last = part.length == rest->length;
        if (is_last && !is_cut)
            return "the last multipart boundary is missing";
        const char *fault = read_part(parser, part, is_last);
        if (fault || is_last || parser->parsed.lacked_room)
            return fault;
        *rest = bytes_after(*rest, part.length + delimiter.length);
    }
    return find(*rest, delimiter) < rest->length ? "a part follows the last multipart boundary" : NULL;
}

void parse_multipart(struct body_parser *parser)
{
    uint8_t room[2 + MAX_BOUNDARY];
    struct writer delimiter = writer_on(room, sizeof room);
    struct bytes rest = parser->input.data;
    const char *fault = "the multipart boundary is missing or ambiguous";
    if (write_delimiter(parser, &delimiter)) {
        size_t start = find(rest, writer_bytes(&delimiter));
        fault = "the body does not start with its multipart boundary";
        if (start < rest.length && (!start || rest.data[start - 1] == '\n')) {
            rest = bytes_after(rest, start + delimiter.length);
            fault = read_parts(parser, writer_bytes(&delimiter), &rest);
        } else if (parser->input.is_cut && bytes_start_with(writer_bytes(&delimiter), rest)) {
            fault = NULL;
        }
    }
    if (fault)
        parser_fail(parser, fault, rest);
}
