#include "inventions.h"

/* Gives a repeated field room for `count` members. */
#define MAKE_ROOM(invention, message, field, count) \
    ((message)->n_##field = (count),                \
     (message)->field = sample_allocate((invention)->arena, (message)->n_##field * sizeof(void *)))
#define KEPT(invention, message) \
    memcpy(sample_allocate((invention)->arena, sizeof *(message)), (message), sizeof *(message))

enum {
    MOST_RULES = 6,
    REQUEST_ROOM = 16 << 10,
};

static char *const names[] = {"a", "B", "json.a", "Cookie"};
static char *const fields[] = {"ARGS", "ARGS:a", "ARGS_GET:b", "REQUEST_COOKIES:a", "XML:/*", "ARGS_NAMES:B", "NONE"};
static char *const categories[] = {"a", "B", "paranoia-level-2"};

static Selvedge__Selector *invent_field(struct invention *invention)
{
    Selvedge__Selector *selector = KEPT(invention, OF(ARGS, ));
    if (choose(invention, 2))
        selector->collection = 1 + choose(invention, COLLECTION_COUNT - 1);
    unsigned kind = choose(invention, 8);
    if (kind >= 6)
        *(kind == 6 ? &selector->name : &selector->name_pattern) =
            sample_field(bytes_of_text(names[choose(invention, COUNT_OF(names))]));
    return selector;
}

static Selvedge__Selector *invent_spared_field(struct invention *invention)
{
    Selvedge__Selector *selector = invent_field(invention);
    selector->value_pattern = choose(invention, 4) == 3 ? TEXT("^[a-z]") : TEXT("");
    return selector;
}

static Selvedge__Selector *invent_capture(struct invention *invention)
{
    Selvedge__Selector *capture = KEPT(invention, OF(CAPTURE, ));
    capture->group = choose(invention, 3);
    capture->prefix = capture->suffix = choose(invention, 2) ? TEXT("/") : TEXT("");
    return capture;
}

static Selvedge__Condition *invent_condition(struct invention *invention, bool follows, bool has_captured)
{
    unsigned kind =
        choose(invention, 2) ? 1 + choose(invention, COMPARISON(NUMBER_GREATER_OR_EQUAL)) : COMPARISON(REGEX);
    Selvedge__Condition *condition = invent_comparison(invention, kind);
    condition->is_negated = choose(invention, 12) == 11;
    condition->wants_no_match = choose(invention, 24) == 23;
    condition->judges_every_step = choose(invention, 4) == 3;
    MAKE_ROOM(invention, condition, transformations, choose(invention, 5));
    for (size_t i = 0; i < condition->n_transformations; i++)
        condition->transformations[i] = 1 + choose(invention, TRANSFORMATION_COUNT - 1);
    MAKE_ROOM(invention, condition, targets, 1 + choose(invention, 3));
    for (size_t i = 0; i < condition->n_targets; i++) {
        condition->targets[i] = invent_field(invention);
        condition->targets[i]->is_count = choose(invention, 24) == 23;
    }
    if (follows && choose(invention, 2))
        condition->targets[0] =
            has_captured && choose(invention, 2) ? invent_capture(invention) : KEPT(invention, OF(MATCHED, ));
    MAKE_ROOM(invention, condition, excluded, choose(invention, 6) == 5);
    if (condition->n_excluded)
        condition->excluded[0] = invent_spared_field(invention);
    if (kind >= COMPARISON(EQUALS) && choose(invention, 8) == 7)
        condition->argument_tail = has_captured ? invent_capture(invention) : invent_field(invention);
    return condition;
}

static void invent_chain(struct invention *invention, Selvedge__Condition **conditions, size_t count)
{
    bool has_captured = false;
    for (size_t i = 0; i < count; i++) {
        const Selvedge__Condition *condition = conditions[i] = invent_condition(invention, i > 0, has_captured);
        has_captured |=
            condition->comparison == COMPARISON(REGEX) && !condition->is_negated && !condition->wants_no_match;
    }
}

static Selvedge__ManagedRule *invent_rule(struct invention *invention, uint8_t number)
{
    Selvedge__ManagedRule *rule = KEPT(invention, RULE(number, .categories = (char **)categories));
    rule->level = choose(invention, 8) == 7 ? 2 : 1;
    rule->n_categories = choose(invention, 3);
    if (choose(invention, 4) == 3)
        rule->action = ACTION(BLOCK) + choose(invention, ACTION(LOG));
    else
        rule->score = 5U << number;
    MAKE_ROOM(invention, rule, conditions, 1 + choose(invention, 8) / 6 * (1 + choose(invention, 2)));
    invent_chain(invention, rule->conditions, rule->n_conditions);
    return rule;
}

static Selvedge__Exemption *invent_exemption(struct invention *invention, size_t rule_count)
{
    Selvedge__Exemption *exemption = KEPT(invention, MESSAGE(Exemption, exemption, ));
    exemption->profile = choose(invention, 2) ? names[choose(invention, 2)] : "";
    MAKE_ROOM(invention, exemption, conditions, choose(invention, 2));
    invent_chain(invention, exemption->conditions, exemption->n_conditions);
    MAKE_ROOM(invention, exemption, removals, 1);
    Selvedge__Removal *removal = exemption->removals[0] = KEPT(invention, MESSAGE(Removal, removal, ));
    MAKE_ROOM(invention, removal, rules, 1);
    removal->rules[0] = choose(invention, (unsigned)rule_count);
    MAKE_ROOM(invention, removal, fields, choose(invention, 3));
    for (size_t i = 0; i < removal->n_fields; i++)
        removal->fields[i] = invent_spared_field(invention);
    return exemption;
}

Selvedge__ManagedSet *invent_set(struct invention *invention)
{
    Selvedge__ManagedSet *set = KEPT(invention, SET());
    MAKE_ROOM(invention, set, rules, 1 + choose(invention, MOST_RULES));
    for (size_t i = 0; i < set->n_rules; i++)
        set->rules[i] = invent_rule(invention, (uint8_t)i);
    MAKE_ROOM(invention, set, exemptions, choose(invention, 5) / 2);
    for (size_t i = 0; i < set->n_exemptions; i++)
        set->exemptions[i] = invent_exemption(invention, set->n_rules);
    return set;
}

static ProtobufCBinaryData invent_id(struct invention *invention)
{
    unsigned number = choose(invention, MOST_RULES + 1);
    return id_of(number == MOST_RULES ? JUDGE : (uint8_t)number);
}

static Selvedge__Override *invent_override(struct invention *invention)
{
    if (choose(invention, 3) < 2)
        return NULL;
    Selvedge__Override *override = KEPT(invention, MESSAGE(Override, override, ));
    override->state = choose(invention, 4);
    override->action = choose(invention, ACTION(ALLOW) + 1);
    override->score_threshold = choose(invention, 8);
    return override;
}

Selvedge__Execute *invent_execute(struct invention *invention)
{
    Selvedge__Execute *execute = KEPT(invention, EXECUTE(.profiles = (char **)names));
    execute->n_profiles = choose(invention, 3);
    execute->of_set = invent_override(invention);
    MAKE_ROOM(invention, execute, categories, 1);
    execute->categories[0] = KEPT(invention, MESSAGE(CategoryOverride, category_override, ));
    execute->categories[0]->category = categories[choose(invention, COUNT_OF(categories))];
    execute->categories[0]->override = invent_override(invention);
    MAKE_ROOM(invention, execute, rules, 1);
    execute->rules[0] = KEPT(invention, MESSAGE(RuleOverride, rule_override, ));
    execute->rules[0]->rule_id = invent_id(invention);
    execute->rules[0]->override = invent_override(invention);
    return execute;
}

static const Selvedge__Skip *const *invent_skip(struct invention *invention)
{
    Selvedge__Skip *skip = KEPT(invention, MESSAGE(Skip, skip, .n_rules = 1));
    skip->rules = sample_allocate(invention->arena, sizeof *skip->rules);
    skip->rules[0] = invent_id(invention);
    skip->managed_sets = KEPT(invention, (ProtobufCBinaryData[]){id_of(SET_ID)});
    skip->n_managed_sets = choose(invention, 4) == 3;
    skip->fields = (char **)&fields[choose(invention, COUNT_OF(fields))];
    skip->n_fields = choose(invention, 4) != 3;
    const Selvedge__Skip **skips = sample_allocate(invention->arena, sizeof(void *));
    skips[0] = skip;
    return skips;
}

/* In a form, `@` stands for a value as it is, and `$` for one that is percent-encoded. */
static void fill_in(struct invention *invention, const char *form, struct writer *out)
{
    for (; *form; form++) {
        struct bytes value = *form == '@' || *form == '$' ? invent_value(invention) : bytes_of(form, 1);
        for (size_t i = 0; i < value.length; i++) {
            if (*form == '$')
                write_percent_escape(out, value.data[i]);
            else
                write_u8(out, *form == '@' && value.data[i] == '\n' ? '\r' : value.data[i]);
        }
    }
}

struct waf_request invent_request(struct invention *invention)
{
    static const char *const heads[] = {"GET /?a=$&b=$\n", "POST /$?$=$&a=$&A\nB: @\n", "@ /a/@\nCookie: a=@; @\n"};
    static const char *const bodies[] = {
        "",
        "Content-Type: application/x-www-form-urlencoded\n\na=$&$=@",
        "Content-Type: application/json\n\n{\"a\": \"@\", \"@\": [1]}",
        "Content-Type: text/xml\n\n<a b='@'>@</a>",
        ("Content-Type: multipart/form-data; boundary=x\n\n--x\r\nContent-Disposition: form-data; name=a; "
         "filename=\"@\""
         "\r\n\r\n\r\n--x\r\nContent-Disposition: form-data; name=b\r\n\r\n@\r\n--x--"),
    };
    struct writer text = writer_on(sample_allocate(invention->arena, REQUEST_ROOM), REQUEST_ROOM);
    fill_in(invention, heads[choose(invention, COUNT_OF(heads))], &text);
    fill_in(invention, bodies[choose(invention, COUNT_OF(bodies))], &text);
    struct waf_request request = read_request(arena_copy(invention->arena, writer_bytes(&text)), invention->arena);
    request.body_is_cut = choose(invention, 4) == 3;
    request.skip_count = choose(invention, 4) == 3;
    request.skips = request.skip_count ? invent_skip(invention) : NULL;
    return request;
}
