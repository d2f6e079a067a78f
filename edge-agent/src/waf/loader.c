#include "waf/loader.h"

#include "waf/transform.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_CONDITIONS = 8,
    MAX_SELECTORS_IN_A_LIST = 256,
    MAX_SELECTORS = 4096,
    MAX_SELECTOR_SIZE = 1024,
    MAX_REGEXES = 2048,
    MAX_REGEX = 64 * 1024,
    MAX_REGEX_BYTES = 1024 * 1024,
    /* What RE2 may hold for a pattern, most of it for the states that traffic leads it to. */
    LEAST_REGEX_MEMORY = 256 * 1024,
    REGEX_MEMORY_PER_BYTE = 400,
};

struct owned_matcher {
    struct matcher matcher;
    struct owned_matcher *next;
};

struct known_selector {
    struct table_entry entry;
    struct selector selector;
};

bool loader_refuse(struct loader *loader, const char *format, ...)
{
    char *reason = loader->problem->reason;
    size_t room = sizeof loader->problem->reason;
    int length = loader->number ? snprintf(reason, room, "managed rule %u ", loader->number)
                                : snprintf(reason, room, "the managed set ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason + length, room - (size_t)length, format, arguments);
    va_end(arguments);
    return false;
}

bool loader_lack_memory(struct loader *loader)
{
    /* The limit on a set is reached only with a good part of it in hand. */
    loader->problem->lacked_memory = !loader->set || loader->set->arena.held < loader->set->arena.limit / 4;
    return loader_refuse(loader, "needs more memory than there is for it");
}

bool loader_knows(struct loader *loader, const ProtobufCMessage *message)
{
    return !message->n_unknown_fields || loader_refuse(loader, "has a part that this edge does not know");
}

void *loader_allocate(struct loader *loader, size_t count, size_t size)
{
    void *piece = arena_allocate(&loader->set->arena, count * size);
    if (!piece)
        loader_lack_memory(loader);
    return piece ? memset(piece, 0, count * size) : NULL;
}

static const struct matcher *load_matcher(struct loader *loader, struct bytes source, struct pattern_options options)
{
    loader->regex_bytes += source.length;
    if (source.length > MAX_REGEX || ++loader->regex_count > MAX_REGEXES || loader->regex_bytes > MAX_REGEX_BYTES) {
        loader_refuse(loader, "goes over the limits on patterns: %d bytes in one, %d bytes in all, %d patterns",
                      MAX_REGEX, MAX_REGEX_BYTES, MAX_REGEXES);
        return NULL;
    }
    struct owned_matcher *owned = loader_allocate(loader, 1, sizeof *owned);
    if (!owned)
        return NULL;
    owned->next = loader->set->matchers;
    loader->set->matchers = owned;
    options.memory = LEAST_REGEX_MEMORY + source.length * REGEX_MEMORY_PER_BYTE;
    char reason[PATTERN_REASON_SIZE];
    if (matcher_compile(&owned->matcher, source, options, reason))
        return &owned->matcher;
    if (reason[0])
        loader_refuse(loader, "has a pattern that does not compile: %s", reason);
    else
        loader_lack_memory(loader);
    return NULL;
}

void destroy_matchers(struct waf_set *set)
{
    for (struct owned_matcher *owned = set->matchers; owned; owned = owned->next)
        matcher_destroy(&owned->matcher);
}

static bool check_selector(struct loader *loader, const Selvedge__Selector *source)
{
    if (source->collection < COLLECTION(ARGS) || source->collection > COLLECTION(CAPTURE))
        return loader_refuse(loader, "names a collection that this edge does not know");
    if (source->name.len && source->name_pattern.len)
        return loader_refuse(loader, "selects both by a name and by a pattern");
    if (source->collection >= COLLECTION(MATCHED) && (source->name.len || source->name_pattern.len || source->is_count))
        return loader_refuse(loader, "counts earlier matches, or selects them by name");
    if (source->collection != COLLECTION(CAPTURE) && (source->group || source->prefix.len || source->suffix.len))
        return loader_refuse(loader, "has a group, a prefix or a suffix for what is no capture");
    if (source->group >= PATTERN_MAX_GROUPS)
        return loader_refuse(loader, "names a group above %d", PATTERN_MAX_GROUPS - 1);
    if (selvedge__selector__get_packed_size(source) > MAX_SELECTOR_SIZE)
        return loader_refuse(loader, "has a selector of more than %d bytes", MAX_SELECTOR_SIZE);
    return loader_knows(loader, &source->base);
}

static const struct selector *load_selector(struct loader *loader, const Selvedge__Selector *source)
{
    if (!check_selector(loader, source))
        return NULL;
    uint8_t packed[MAX_SELECTOR_SIZE];
    struct bytes key = bytes_of(packed, selvedge__selector__pack(source, packed));
    struct table_entry *entry = table_find(&loader->selectors, key);
    if (entry)
        return &CONTAINER_OF(entry, struct known_selector, entry)->selector;
    if (++loader->selector_count > MAX_SELECTORS) {
        loader_refuse(loader, "goes over the limit of %d different selectors", MAX_SELECTORS);
        return NULL;
    }
    struct known_selector *known = loader_allocate(loader, 1, sizeof *known + key.length);
    if (!known)
        return NULL;
    known->selector = (struct selector){
        .collection = (uint8_t)source->collection,
        .name = bytes_of_field(source->name),
        .is_count = source->is_count,
        .group = (uint8_t)source->group,
        .prefix = bytes_of_field(source->prefix),
        .suffix = bytes_of_field(source->suffix),
    };
    struct pattern_options options = {.ignores_case = true};
    if (source->name_pattern.len &&
        !(known->selector.name_pattern = load_matcher(loader, bytes_of_field(source->name_pattern), options)))
        return NULL;
    if (source->value_pattern.len &&
        !(known->selector.value_pattern = load_matcher(loader, bytes_of_field(source->value_pattern), options)))
        return NULL;
    table_add(&loader->selectors, &known->entry, bytes_of(memcpy(known + 1, key.data, key.length), key.length));
    return &known->selector;
}

static bool load_selectors(struct loader *loader, Selvedge__Selector *const *sources, size_t count,
                           struct selectors *selectors)
{
    if (count > MAX_SELECTORS_IN_A_LIST)
        return loader_refuse(loader, "lists more than %d selectors", MAX_SELECTORS_IN_A_LIST);
    if (!(selectors->items = loader_allocate(loader, count, sizeof(struct selector *))))
        return false;
    for (; selectors->count < count; selectors->count++)
        if (!(selectors->items[selectors->count] = load_selector(loader, sources[selectors->count])))
            return false;
    return true;
}

bool load_fields(struct loader *loader, Selvedge__Selector *const *sources, size_t count, struct selectors *fields)
{
    for (size_t i = 0; i < count; i++)
        if (sources[i]->collection >= COLLECTION(MATCHED) || sources[i]->is_count)
            return loader_refuse(loader, "leaves out what is no field of a request");
    return load_selectors(loader, sources, count, fields);
}

static bool load_phrases(struct loader *loader, const Selvedge__Condition *source, struct comparison *comparison)
{
    for (size_t i = 0; i < source->n_phrases; i++)
        if (!source->phrases[i].len || source->phrases[i].len > MAX_PHRASE)
            return loader_refuse(loader, "has a phrase that is empty or longer than %d bytes", MAX_PHRASE);
    comparison->phrases = phrases_make(source->phrases, source->n_phrases, &loader->set->arena);
    return comparison->phrases || loader_lack_memory(loader);
}

static bool load_comparison(struct loader *loader, const Selvedge__Condition *source, bool captures,
                            struct comparison *comparison)
{
    *comparison = (struct comparison){
        .kind = source->comparison, .is_negated = source->is_negated, .argument = bytes_of_field(source->argument)};
    if (comparison->kind < COMPARISON(REGEX) || comparison->kind > COMPARISON(NUMBER_GREATER_OR_EQUAL))
        return loader_refuse(loader, "has a comparison that this edge does not know");
    if ((source->argument_tail && comparison->kind < COMPARISON(EQUALS)) ||
        (source->n_phrases && comparison->kind != COMPARISON(PHRASES)))
        return loader_refuse(loader, "has an argument that its comparison does not take");
    if (comparison->kind == COMPARISON(PHRASES))
        return load_phrases(loader, source, comparison);
    if (comparison->kind == COMPARISON(REGEX))
        return (comparison->matcher =
                    load_matcher(loader, comparison->argument, (struct pattern_options){.captures = captures}));
    if (comparison->kind != COMPARISON(BYTE_OUTSIDE))
        return true;
    bool *allows_byte = loader_allocate(loader, 256, sizeof *allows_byte);
    for (size_t i = 0; allows_byte && i < source->argument.len; i++)
        allows_byte[source->argument.data[i]] = true;
    return (comparison->allows_byte = allows_byte);
}

static bool load_condition(struct loader *loader, const Selvedge__Condition *source, bool captures,
                           struct condition *condition)
{
    if (!loader_knows(loader, &source->base))
        return false;
    if (source->n_transformations > MAX_TRANSFORMATIONS)
        return loader_refuse(loader, "has more than %d transformations in a row", MAX_TRANSFORMATIONS);
    for (size_t i = 0; i < source->n_transformations; i++) {
        if (!transformation_exists(source->transformations[i]))
            return loader_refuse(loader, "has a transformation that this edge does not know");
        condition->transformations[condition->transformation_count++] = (uint8_t)source->transformations[i];
    }
    condition->judges_every_step = source->judges_every_step;
    condition->wants_no_match = source->wants_no_match;
    if (!load_selectors(loader, source->targets, source->n_targets, &condition->targets) ||
        !load_fields(loader, source->excluded, source->n_excluded, &condition->excluded) ||
        (source->argument_tail && !(condition->argument_tail = load_selector(loader, source->argument_tail))))
        return false;
    if (condition->argument_tail &&
        (condition->argument_tail->is_count || condition->argument_tail->collection == COLLECTION(MATCHED)))
        return loader_refuse(loader, "has an argument that ends in a count or in a match");
    if (condition->argument_tail && condition->argument_tail->value_pattern)
        return loader_refuse(loader, "chooses its argument by a pattern for values");
    for (size_t i = 0; i < condition->targets.count; i++) {
        const struct selector *target = condition->targets.items[i];
        if (target->value_pattern)
            return loader_refuse(loader, "chooses a target by a pattern for values");
        condition->has_counts |= target->is_count;
        condition->collections |= (collection_set)!target->is_count << target->collection;
    }
    return load_comparison(loader, source, captures, &condition->comparison);
}

static collection_set collections_read_by(const struct condition *condition)
{
    collection_set collections =
        condition->argument_tail ? (collection_set)1 << condition->argument_tail->collection : 0;
    for (size_t i = 0; i < condition->targets.count; i++)
        collections |= (collection_set)1 << condition->targets.items[i]->collection;
    return collections;
}

bool load_chain(struct loader *loader, Selvedge__Condition *const *sources, size_t count, struct chain *chain)
{
    if (count > MAX_CONDITIONS)
        return loader_refuse(loader, "has more than %d conditions", MAX_CONDITIONS);
    if (!(chain->conditions = loader_allocate(loader, count, sizeof *chain->conditions)))
        return false;
    bool has_captured = false;
    for (; chain->count < count; chain->count++) {
        struct condition *condition = &chain->conditions[chain->count];
        if (!load_condition(loader, sources[chain->count], chain->count + 1 < count, condition))
            return false;
        collection_set collections = collections_read_by(condition);
        if ((collections & COLLECTION_BIT(MATCHED) && !chain->count) ||
            (collections & COLLECTION_BIT(CAPTURE) && !has_captured))
            return loader_refuse(loader, "looks at a match or a capture before there is one");
        chain->collections |= collections;
        has_captured |= condition_captures(condition);
    }
    return true;
}
