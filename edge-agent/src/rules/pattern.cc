/* The edge's only C++. No exception leaves this file. */
#include <algorithm>
#include <cstdio>
#include <memory>
#include <numeric>
#include <re2/filtered_re2.h>
#include <re2/re2.h>
#include <string>
#include <vector>

extern "C" {
#include "rules/pattern.h"
}

struct pattern {
    std::unique_ptr<RE2> expression;
    std::vector<std::string> literals;
};

namespace
{

re2::StringPiece piece_of(struct bytes text)
{
    return {text.data ? reinterpret_cast<const char *>(text.data) : "", text.length};
}

/*
 * Debian 12's RE2 forgets that the text is not UTF-8 when it factors a prefix out of alternatives, and then looks for
 * the wrong bytes: `éa|éb` matches nothing. That takes a byte beyond ASCII, as it is or in an escape.
 */
bool may_get_a_wrong_prefix(const std::string &source)
{
    static const RE2 high_byte(R"([\x80-\xff]|\\(x[89a-fA-F{]|[23]))", RE2::Latin1);
    return source.find('|') != std::string::npos && RE2::PartialMatch(source, high_byte);
}

/* Beside an alternative that matches nothing, it has no prefix. */
std::unique_ptr<RE2> without_prefix(const RE2 &expression)
{
    return std::make_unique<RE2>(R"([^\x00-\xff]|)" + expression.pattern(), expression.options());
}

/*
 * RE2 knows a condition on the literals, made of "and" and "or", but only tells whether a given set meets it. So grow a
 * set that does not, from the shortest literal up. Every match needs one of those that had to stay out.
 */
std::vector<std::string> needed_literals(const re2::FilteredRE2 &filter, const std::vector<std::string> &literals)
{
    std::vector<int> order(literals.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return literals[a].size() < literals[b].size(); });

    std::vector<std::string> needed;
    std::vector<int> present;
    std::vector<int> passing;
    filter.AllPotentials(present, &passing);
    if (!passing.empty())
        return needed;
    for (int index : order) {
        present.push_back(index);
        filter.AllPotentials(present, &passing);
        if (!passing.empty()) {
            present.pop_back();
            needed.push_back(literals[index]);
        }
    }
    return needed;
}

} // namespace

struct pattern *pattern_compile(struct bytes source, struct pattern_options options, char reason[PATTERN_REASON_SIZE])
{
    reason[0] = '\0';
    try {
        RE2::Options chosen(RE2::Latin1);
        chosen.set_log_errors(false);
        chosen.set_case_sensitive(!options.ignores_case);
        chosen.set_dot_nl(options.dot_matches_newline);
        chosen.set_never_capture(!options.captures);
        chosen.set_max_mem(static_cast<int64_t>(options.memory));
        auto compiled = std::make_unique<pattern>();
        compiled->expression = std::make_unique<RE2>(piece_of(source), chosen);
        if (compiled->expression->ok() && may_get_a_wrong_prefix(compiled->expression->pattern()))
            compiled->expression = without_prefix(*compiled->expression);
        if (compiled->expression->ok())
            return compiled.release();
        snprintf(reason, PATTERN_REASON_SIZE, "%s", compiled->expression->error().c_str());
        return nullptr;
    } catch (...) {
        return nullptr;
    }
}

void pattern_destroy(struct pattern *pattern)
{
    delete pattern;
}

size_t pattern_size(const struct pattern *pattern)
{
    return pattern->expression->ProgramSize();
}

size_t pattern_group_count(const struct pattern *pattern)
{
    return pattern->expression->NumberOfCapturingGroups();
}

enum pattern_result pattern_find(const struct pattern *pattern, struct bytes text, struct bytes *groups, size_t count)
{
    re2::StringPiece found[PATTERN_MAX_GROUPS];
    count = std::min<size_t>(count, PATTERN_MAX_GROUPS);
    try {
        if (!pattern->expression->Match(piece_of(text), 0, text.length, RE2::UNANCHORED, found,
                                        static_cast<int>(count)))
            return PATTERN_ABSENT;
    } catch (...) {
        return PATTERN_FAILED;
    }
    for (size_t i = 0; i < count; i++)
        groups[i] = bytes_of(found[i].data(), found[i].size());
    return PATTERN_FOUND;
}

size_t pattern_literals(struct pattern *pattern, size_t shortest, struct bytes literals[PATTERN_MAX_LITERALS])
{
    try {
        re2::FilteredRE2 filter(static_cast<int>(shortest));
        int id = 0;
        if (filter.Add(pattern->expression->pattern(), pattern->expression->options(), &id) != RE2::NoError)
            return 0;
        std::vector<std::string> all;
        filter.Compile(&all);
        if (all.size() > PATTERN_MAX_LITERALS)
            return 0;
        pattern->literals = needed_literals(filter, all);
    } catch (...) {
        return 0;
    }
    for (size_t i = 0; i < pattern->literals.size(); i++)
        literals[i] = bytes_of(pattern->literals[i].data(), pattern->literals[i].size());
    return pattern->literals.size();
}
