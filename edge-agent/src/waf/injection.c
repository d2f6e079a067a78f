#include "waf/injection.h"

#include "waf/escapes.h"

enum {
    COST_OF_A_CALL = 200,
    COST_OF_A_REREAD_BYTE = 5,
    LONGEST_KEYWORD = 32,
    SHORTEST_WORTH_COUNTING = 256,
};

/*
 * One word or one number is a single token, and an injection takes more. A dot ends a word only after a keyword, which
 * no name of a JSON value starts with.
 */
static bool is_one_token(struct bytes text)
{
    bool is_number = text.length && text.data[0] <= '9';
    size_t dots_left = is_number ? 1 : bytes_start_with(text, BYTES("json.")) ? text.length : 0;
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = text.data[i];
        if (byte == '.' && dots_left)
            dots_left--;
        else if (is_number ? (uint8_t)(byte - '0') > 9 : !is_letter_or_digit(byte) && byte != '_')
            return false;
    }
    return true;
}

/*
 * libinjection reads a word to its end, and starts again at any dot or backtick in it that follows a keyword. So 128 KB
 * of `mod.1mod.1` take it eight seconds, in a call that cannot be interrupted.
 */
static size_t most_bytes_reread(struct bytes text)
{
    size_t total = 0;
    size_t restarts = 0;
    size_t keyword_may_end_before = 0;
    for (size_t at = 0; at < text.length; at++) {
        uint8_t byte = text.data[at];
        if (byte == '.' || byte == '`')
            restarts += at < keyword_may_end_before;
        else if ((uint8_t)(ascii_lower(byte) - 'a') < 26)
            keyword_may_end_before = at + LONGEST_KEYWORD;
        else if (is_space(byte) ||
                 (byte > ' ' && byte <= '~' && !is_letter_or_digit(byte) && byte != '_' && byte != '$'))
            restarts = 0;
        total += restarts;
    }
    return total;
}

bool is_sql_injection(struct bytes text, struct work *work)
{
    if (is_one_token(text))
        return false;
    size_t rereading = text.length < SHORTEST_WORTH_COUNTING ? 0 : most_bytes_reread(text) * COST_OF_A_REREAD_BYTE;
    if (rereading > work_allowed_on(text))
        work_abandon(work);
    char fingerprint[8];
    return work_spend(work, COST_OF_A_CALL + rereading) &&
           libinjection_sqli((const char *)text.data, text.length, fingerprint);
}

bool is_cross_site_scripting(struct bytes text, struct work *work)
{
    return text.length && work_spend(work, COST_OF_A_CALL) && libinjection_xss((const char *)text.data, text.length);
}
