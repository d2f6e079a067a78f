#include "cache/http/extensions.h"

#include "http/message.h"

#include <stdlib.h>

enum {
    MAX_EXTENSION = 5
};

struct extension {
    char name[MAX_EXTENSION + 1];
    const char *mark; /* What each of its media types contains. NULL where there are too many to tell. */
};

/* Cloudflare's defaults, in order. */
static const struct extension extensions[] = {
    {"7z", NULL},      {"apk", NULL},      {"avi", "video/"},  {"avif", "image/"}, {"bin", NULL},
    {"bmp", "image/"}, {"bz2", NULL},      {"class", NULL},    {"css", "css"},     {"csv", NULL},
    {"dmg", NULL},     {"doc", NULL},      {"docx", NULL},     {"ejs", NULL},      {"eot", "font"},
    {"eps", NULL},     {"exe", NULL},      {"flac", "audio/"}, {"gif", "image/"},  {"gz", NULL},
    {"ico", "image/"}, {"iso", NULL},      {"jar", NULL},      {"jpeg", "image/"}, {"jpg", "image/"},
    {"js", "script"},  {"mid", "midi"},    {"midi", "midi"},   {"mkv", "video/"},  {"mp3", "audio/"},
    {"mp4", "mp4"},    {"ogg", "ogg"},     {"otf", "font"},    {"pdf", "pdf"},     {"pict", "image/"},
    {"pls", NULL},     {"png", "image/"},  {"ppt", NULL},      {"pptx", NULL},     {"ps", NULL},
    {"rar", NULL},     {"svg", "image/"},  {"svgz", "image/"}, {"swf", NULL},      {"tar", NULL},
    {"tif", "image/"}, {"tiff", "image/"}, {"ttf", "font"},    {"webm", "webm"},   {"webp", "image/"},
    {"woff", "font"},  {"woff2", "font"},  {"xls", NULL},      {"xlsx", NULL},     {"zip", NULL},
    {"zst", NULL},
};

static int compare_names(const void *name, const void *extension)
{
    return strcmp(name, ((const struct extension *)extension)->name);
}

static const struct extension *extension_of(struct bytes path)
{
    const uint8_t *dot = memrchr(path.data, '.', path.length);
    struct bytes text = bytes_after(path, dot ? (size_t)(dot - path.data) + 1 : path.length);
    char name[MAX_EXTENSION + 1] = {0};
    if (!text.length || text.length > MAX_EXTENSION)
        return NULL;
    for (size_t i = 0; i < text.length; i++)
        name[i] = (char)ascii_lower(text.data[i]);
    return bsearch(name, extensions, COUNT_OF(extensions), sizeof *extensions, compare_names);
}

/* Some origins end the path there, so that /account;.css and /account%3F.css are /account. */
static bool may_end_early(struct bytes path)
{
    for (size_t i = 0; i + 2 < path.length; i++) {
        bool is_escape = path.data[i] == '%' && hex_digit_value(path.data[i + 1]) >= 0;
        int byte =
            is_escape ? hex_digit_value(path.data[i + 1]) * 16 + hex_digit_value(path.data[i + 2]) : path.data[i];
        if (byte < ' ' || byte == ';' || byte == '?' || byte == '#')
            return true;
    }
    return false;
}

bool target_is_static(struct bytes target)
{
    struct bytes path = bytes_take_until(&target, '?');
    return extension_of(path) ? !may_end_early(path) : bytes_equal(path, BYTES("/robots.txt"));
}

static bool type_contains(struct bytes content_type, const char *mark)
{
    struct bytes wanted = bytes_of_text(mark);
    for (struct bytes rest = bytes_take_until(&content_type, ';'); rest.length; rest = bytes_after(rest, 1))
        if (bytes_take_prefix_ignoring_case(&rest, wanted))
            return true;
    return false;
}

bool type_is_dynamic(struct bytes content_type)
{
    return type_contains(content_type, "html") || type_contains(content_type, "json");
}

bool target_contradicts_type(struct bytes target, struct bytes content_type)
{
    const struct extension *extension = extension_of(bytes_take_until(&target, '?'));
    if (!extension || !content_type.length || type_contains(content_type, "application/octet-stream"))
        return false;
    return extension->mark ? !type_contains(content_type, extension->mark) : type_is_dynamic(content_type);
}
