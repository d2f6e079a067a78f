/* Nothing that a visitor chose comes into the page, but for the host's name in its footer. */
#include "challenge/privacy_pass.h"
#include "challenge/text.h"
#include "challenge/work.h"
#include "http/page_parts.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

enum {
    MAX_MARKUP = 4096
};

/* page.js */
extern const char challenge_script[];

static bool write_hash_source(struct writer *policy, const char *directive, const char *content)
{
    uint8_t hash[SHA256_DIGEST_LENGTH];
    if (!SHA256((const uint8_t *)content, strlen(content), hash))
        return false;
    write_text(policy, directive);
    write_text(policy, " 'sha256-");
    write_base64(policy, bytes_of(hash, sizeof hash));
    write_text(policy, "'; ");
    return true;
}

/* Empty when memory runs out. */
static struct bytes security_policy(void)
{
    static uint8_t buffer[256];
    static struct bytes made;
    if (made.length)
        return made;
    struct writer policy = writer_on(buffer, sizeof buffer);
    write_text(&policy, "default-src 'none'; ");
    if (write_hash_source(&policy, "script-src", challenge_script) &&
        write_hash_source(&policy, "style-src", page_style)) {
        write_text(&policy, "connect-src 'self'; base-uri 'none'; form-action 'none'");
        made = writer_bytes(&policy);
    }
    return made;
}

static void write_page(struct writer *page, const struct http_request *request, const uint8_t *puzzle)
{
    page_write_start(page);
    write_text(page, "<meta name=\"robots\" content=\"noindex\">\n<title>Just a moment</title>\n<main data-puzzle=\"");
    write_hex(page, bytes_of(puzzle, STAMP_SIZE));
    write_text(page, "\" data-parts=\"");
    write_decimal(page, WORK_PARTS);
    write_text(page, "\" data-bits=\"");
    write_decimal(page, WORK_BITS);
    write_text(page, http_request_is_get_or_head(request) ? "\" data-reloads>\n" : "\">\n");
    write_text(page,
               "<h1>Just a moment</h1>\n"
               "<p>To keep automated attacks away, this site has your browser solve a small puzzle.</p>\n"
               "<progress aria-label=\"Solving the puzzle\" hidden></progress>\n"
               "<p role=\"status\"></p>\n<button type=\"button\" hidden></button>\n"
               "<noscript><p><b>That needs JavaScript and cookies.</b> Allow both for this site and reload the page. "
               "If you cannot, give the site's owner the Ray ID below.</p></noscript>\n</main>\n<script>");
    write_text(page, challenge_script);
    write_text(page, "</script>\n");
    page_write_end(page, request);
}

static bool make_puzzle(const struct challenge_visit *visit, uint8_t puzzle[static STAMP_SIZE])
{
    struct stamp stamp = {.time = (uint32_t)visit->now, .issuer = privacy_pass_issuer()};
    return RAND_bytes((uint8_t *)&stamp.serial, sizeof stamp.serial) > 0 &&
           visit_make_stamp(visit, STAMP_PUZZLE, stamp, puzzle);
}

enum challenge_progress challenge_ask(struct challenge_visit *visit, struct http_response *response, struct bytes *page)
{
    if (!visit_is_ready(visit))
        return CHALLENGE_WAITING;
    uint8_t puzzle[STAMP_SIZE];
    struct bytes policy = security_policy();
    if (!policy.length || !make_puzzle(visit, puzzle))
        return CHALLENGE_FAILED;
    struct writer html = visit_writer(visit, MAX_MARKUP + strlen(challenge_script));
    write_page(&html, visit->request, puzzle);

    /* Clients look for a token challenge only in a 401. A browser that knows none shows the page all the same. */
    struct bytes offer = visit->accepts_privacy_pass ? privacy_pass_offer(visit) : BYTES("");
    struct reply reply = {offer.length ? 401 : 403, offer.length ? "Unauthorized" : "Forbidden",
                          "text/html; charset=utf-8", writer_bytes(&html)};
    if (html.overflowed || visit_reply(visit, reply, response, page) == CHALLENGE_FAILED)
        return CHALLENGE_FAILED;
    http_fields_add(&response->fields, FIELD_OTHER, BYTES("cf-mitigated"), BYTES("challenge"));
    http_fields_add(&response->fields, FIELD_OTHER, BYTES("Content-Security-Policy"), policy);
    if (offer.length)
        http_fields_add(&response->fields, FIELD_OTHER, BYTES("WWW-Authenticate"), offer);
    return CHALLENGE_ANSWERED;
}
