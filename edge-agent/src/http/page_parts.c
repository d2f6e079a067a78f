#include "http/page_parts.h"

const char page_style[] =
    ":root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}\n"
    "body{max-width:40rem;margin:12vh auto;padding:0 1.25rem}\n"
    "h1{font-size:2rem;line-height:1.2;margin:0 0 .5rem}h1 span,footer{opacity:.7;font-weight:400}\n"
    "ol{display:flex;gap:.5rem;margin:2rem 0;padding:0;list-style:none}\n"
    "li{flex:1;padding:.75rem;border-top:3px solid #888;background:#8881}li b{display:block}\n"
    ".good{border-color:#2f9e44}.bad{border-color:#e03131;background:#e0313120}\n"
    "progress{width:100%}button{font:inherit;padding:.5rem 1rem}\n"
    "footer{margin-top:2rem;font-size:.875rem;overflow-wrap:anywhere}\n";

static void write_escaped(struct writer *page, struct bytes text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (strchr("<>&\"'", text.data[i])) {
            write_text(page, "&#");
            write_decimal(page, text.data[i]);
            write_text(page, ";");
        } else {
            write_u8(page, text.data[i]);
        }
    }
}

void page_write_start(struct writer *page)
{
    write_text(page, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>");
    write_text(page, page_style);
    write_text(page, "</style>\n");
}

void page_write_end(struct writer *page, const struct http_request *request)
{
    write_text(page, "<footer>");
    write_escaped(page, request->host);
    write_text(page, request->host.length ? " &middot; Ray ID <code>" : "Ray ID <code>");
    write_escaped(page, request->ray);
    write_text(page, "</code> &middot; Selvedge</footer>\n</html>\n");
}
