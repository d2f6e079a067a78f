#include "apps/pages.h"

#include "http/body/changes.h"

/* `words` ends with NULL. */
static bool is_among(struct bytes text, const char *const *words)
{
    for (; *words; words++)
        if (bytes_equal_ignoring_case(text, bytes_of_text(*words)))
            return true;
    return false;
}

#define IS_AMONG(text, ...) is_among(text, (const char *const[]){__VA_ARGS__, NULL})

static bool lists(struct bytes list, struct bytes wanted)
{
    for (struct bytes token; http_take_token(&list, &token);)
        if (bytes_equal_ignoring_case(token, wanted))
            return true;
    return false;
}

static bool is_named(const struct http_field *field, struct bytes name)
{
    return bytes_equal_ignoring_case(field->name, name);
}

static bool is_named_like_page(struct bytes target)
{
    struct bytes path = bytes_take_until(&target, '?');
    size_t start = path.length;
    while (start && path.data[start - 1] != '.' && path.data[start - 1] != '/')
        start--;
    return !start || path.data[start - 1] == '/' ||
           IS_AMONG(bytes_after(path, start), "html", "htm", "shtml", "php", "asp", "aspx", "jsp");
}

enum page_interest page_interest_of(const struct http_request *request)
{
    if (changes_are_forbidden(&request->fields))
        return PAGE_NOT_TO_BE_CHANGED;
    struct bytes destination = BYTES("");
    struct bytes accepted = BYTES("*/*");
    bool is_navigation = false;
    bool is_xhr = false;
    for (size_t i = 0; i < request->fields.count; i++) {
        const struct http_field *field = &request->fields.items[i];
        if (is_named(field, BYTES("sec-fetch-dest")))
            destination = field->value;
        else if (is_named(field, BYTES("accept")))
            accepted = field->value;
        else if (is_named(field, BYTES("x-requested-with")))
            is_xhr = bytes_equal_ignoring_case(field->value, BYTES("XMLHttpRequest"));
        /* A navigation has no destination when a service worker passes it on. */
        else if (is_named(field, BYTES("sec-fetch-mode")))
            is_navigation |= bytes_equal(field->value, BYTES("navigate"));
        else if (is_named(field, BYTES("upgrade-insecure-requests")))
            is_navigation = true;
    }
    if (is_navigation || IS_AMONG(destination, "document", "iframe", "frame"))
        return PAGE_FOR_DISPLAY;
    if (destination.length || is_xhr)
        return destination.length ? PAGE_AS_DATA : PAGE_AS_XHR_DATA;
    if (lists(accepted, BYTES("text/html")))
        return PAGE_FOR_DISPLAY;
    return bytes_start_with(accepted, BYTES("*/*")) && is_named_like_page(request->target) ? PAGE_POSSIBLE
                                                                                           : PAGE_UNLIKELY;
}

static struct bytes charset_label(struct bytes parameters)
{
    while (parameters.length) {
        struct bytes parameter = http_trim(bytes_take_until(&parameters, ';'));
        if (!bytes_take_prefix_ignoring_case(&parameter, BYTES("charset=")))
            continue;
        bool is_quoted = bytes_take_prefix_ignoring_case(&parameter, BYTES("\""));
        return is_quoted ? http_trim(bytes_take_until(&parameter, '"')) : parameter;
    }
    return BYTES("");
}

/* The labels are the Encoding Standard's. Browsers ignore one that they do not know, and then heed a <meta>. */
static enum page_charset charset_of(struct bytes label)
{
    if (bytes_equal_ignoring_case(label, BYTES("utf-8")))
        return CHARSET_LIKE_ASCII;
    if (IS_AMONG(label, "utf-16", "utf-16le", "unicode", "unicodefeff", "ucs-2", "csunicode", "iso-10646-ucs-2"))
        return CHARSET_UTF_16LE;
    return IS_AMONG(label, "utf-16be", "unicodefffe") ? CHARSET_UTF_16BE : CHARSET_UNDECLARED;
}

static bool is_download(const struct http_field *field)
{
    struct bytes value = field->value;
    if (!is_named(field, BYTES("content-disposition")))
        return false;
    struct bytes type = http_trim(bytes_take_until(&value, ';'));
    return type.length && !memchr(type.data, '=', type.length) && !bytes_equal_ignoring_case(type, BYTES("inline"));
}

bool response_is_page(const struct http_response *response, enum page_charset *charset)
{
    if (!changes_are_allowed(response))
        return false;
    struct bytes type = BYTES("");
    for (size_t i = 0; i < response->fields.count; i++) {
        const struct http_field *field = &response->fields.items[i];
        if (field->kind == FIELD_CONTENT_TYPE)
            type = field->value;
        else if (is_download(field))
            return false;
    }
    if (!bytes_equal_ignoring_case(http_trim(bytes_take_until(&type, ';')), BYTES("text/html")))
        return false;
    *charset = charset_of(charset_label(type));
    return true;
}
