#include "rules/loader.h"

#include "base/writer.h"
#include "rules/evaluate.h"
#include "rules/functions.h"
#include "rules/members.h"
#include "rules/replacement.h"
#include "rules/types.h"

#include <stdlib.h>
#include <sys/random.h>

struct held_regex {
    struct regex regex;
    struct held_regex *next;
};

struct loader {
    struct node_pool *pool;
    struct rule_fault *fault;
    struct arena keys;
    struct table known; /* The nodes so far, by all that they consist of. */
    size_t node_count;
    size_t text_size;
    size_t regex_count;
    size_t regex_size;
    struct node *unused[MAX_EXPRESSION_NODES]; /* By position in the present expression, until an operand takes it. */
    const struct node *operands[MAX_EXPRESSION_NODES];
};

void node_pool_clear(struct node_pool *pool)
{
    for (struct held_regex *held = pool->regexes; held; held = held->next)
        regex_destroy(&held->regex);
    arena_clear(&pool->arena);
}

struct loader *loader_create(struct node_pool *pool)
{
    struct loader *loader = calloc(1, sizeof *loader);
    if (!loader || getrandom(&loader->known.seed, sizeof loader->known.seed, 0) < 0) {
        free(loader);
        return NULL;
    }
    loader->pool = pool;
    loader->keys = arena_with_limit(pool->arena.limit);
    return loader;
}

void loader_destroy(struct loader *loader)
{
    if (loader)
        arena_clear(&loader->keys);
    free(loader);
}

static bool count_toward_limits(struct loader *loader, const Selvedge__Node *source)
{
    loader->node_count += 1 + source->n_members;
    loader->text_size += source->kind == NODE(FIELD) || source->kind == NODE(FUNCTION) ? 0 : source->text.len;
    for (size_t i = 0; i < source->n_members; i++)
        loader->text_size += source->members[i]->text.len;
    if (loader->node_count > MAX_PROGRAM_NODES)
        return rule_refuse(loader->fault, "the rules have more than 65,536 fields, values and operators in all");
    return loader->text_size <= MAX_PROGRAM_TEXT ||
           rule_refuse(loader->fault, "the rules have more than 1 MiB of strings");
}

static bool take_operands(struct loader *loader, const Selvedge__Node *source, size_t position)
{
    for (size_t i = 0; i < source->n_operands; i++) {
        uint32_t operand = source->operands[i];
        if (operand >= position || !loader->unused[operand])
            return rule_refuse(loader->fault, "operand %zu is not an earlier node that is still unused", i + 1);
        loader->operands[i] = loader->unused[operand];
        loader->unused[operand] = NULL;
    }
    return true;
}

static bool compile_regex(struct loader *loader, struct node *node)
{
    struct node_pool *pool = loader->pool;
    if (++loader->regex_count > MAX_PROGRAM_REGEXES)
        return rule_refuse(loader->fault, "the rules have more than 256 regular expressions");
    struct held_regex *held = arena_allocate(&pool->arena, sizeof *held);
    if (!held)
        return rule_lack_memory(loader->fault);
    held->next = pool->regexes;
    pool->regexes = held;
    node->regex = &held->regex;
    char reason[PATTERN_REASON_SIZE];
    if (!regex_compile(&held->regex, node->operands[1]->literal.text, node->kind == NODE(FUNCTION), &pool->arena,
                       reason))
        return reason[0] ? rule_refuse(loader->fault, "the regular expression is refused: %s", reason)
                         : rule_lack_memory(loader->fault);
    pool->regex_memory += held->regex.memory;
    loader->regex_size += held->regex.size;
    return loader->regex_size <= MAX_PROGRAM_REGEX_SIZE ||
           rule_refuse(loader->fault, "the rules' regular expressions come to more than 30,000 instructions");
}

static bool compile_wildcard(struct loader *loader, struct node *node, bool is_strict)
{
    const char *reason = NULL;
    node->wildcard = wildcard_compile(node->operands[1]->literal.text, is_strict, &loader->pool->arena, &reason);
    return node->wildcard || (reason ? rule_refuse(loader->fault, "%s", reason) : rule_lack_memory(loader->fault));
}

static bool check_replacement(struct loader *loader, const struct node *node, size_t capture_count)
{
    const char *reason = replacement_check(node->operands[2]->literal.text, capture_count);
    return !reason || rule_refuse(loader->fault, "%s", reason);
}

static bool compile(struct loader *loader, struct node *node, const Selvedge__Node *source)
{
    if (node->kind == NODE(MATCHES))
        return compile_regex(loader, node);
    if (node->kind == NODE(WILDCARD) || node->kind == NODE(STRICT_WILDCARD))
        return compile_wildcard(loader, node, node->kind == NODE(STRICT_WILDCARD));
    if (node_calls(node, FUNCTION_REGEX_REPLACE))
        return compile_regex(loader, node) &&
               check_replacement(loader, node, pattern_group_count(node->regex->pattern));
    if (node_calls(node, FUNCTION_WILDCARD_REPLACE))
        return compile_wildcard(loader, node, node->operand_count > 3) &&
               check_replacement(loader, node, node->wildcard->star_count);
    if (node->kind == NODE(IN_SET))
        return (node->members = members_load(source, node->operands[0]->type, &loader->pool->arena, loader->fault));
    return true;
}

/* In a logical node, those that need the body go last, so that it is not waited for where the head decides. */
static void place_operands(struct node *node, const struct node **placed)
{
    size_t count = 0;
    for (int is_late = 0; is_late <= 1; is_late++)
        for (size_t i = 0; i < node->operand_count; i++)
            if (is_late == (node_is_logical(node) && node->operands[i]->needs & RULE_NEEDS_BODY))
                placed[count++] = node->operands[i];
    node->operands = placed;
}

static struct node *make_node(struct loader *loader, const Selvedge__Node *source)
{
    struct arena *arena = &loader->pool->arena;
    struct node draft = {.kind = source->kind,
                         .slot = NO_SLOT,
                         .operand_count = (uint32_t)source->n_operands,
                         .operands = loader->operands};
    if (!infer_type(&draft, source, loader->fault))
        return NULL;
    if (draft.depth > MAX_EXPRESSION_DEPTH) {
        rule_refuse(loader->fault, "the expression is nested more than 64 deep");
        return NULL;
    }
    struct node *node = arena_allocate(arena, sizeof *node);
    const struct node **operands = arena_allocate(arena, draft.operand_count * sizeof(void *));
    bool has_text = draft.literal.kind == VALUE_TEXT || draft.literal.kind == VALUE_ADDRESS;
    if (!node || !operands || (has_text && !(draft.literal.text = arena_copy(arena, draft.literal.text)).data)) {
        rule_lack_memory(loader->fault);
        return NULL;
    }
    *node = draft;
    place_operands(node, operands);
    return compile(loader, node, source) ? node : NULL;
}

static struct bytes key_of(struct loader *loader, const Selvedge__Node *source)
{
    struct bytes operands = bytes_of(loader->operands, source->n_operands * sizeof(void *));
    size_t size = 4 + 4 + 8 + operands.length + source->text.len;
    struct writer key = writer_on(arena_allocate(&loader->keys, size), size);
    if (!key.data)
        return (struct bytes){0};
    write_u32(&key, (uint32_t)source->kind);
    write_u32(&key, (uint32_t)source->n_operands);
    write_u64(&key, (uint64_t)source->number);
    write_bytes(&key, operands);
    write_bytes(&key, bytes_of(source->text.data, source->text.len));
    return writer_bytes(&key);
}

static bool is_worth_a_slot(const struct node *node)
{
    return node->kind == NODE(KEY) || node->kind == NODE(MATCHES) || node->kind == NODE(IN_LIST) ||
           (node->kind == NODE(FUNCTION) && node->type != TYPE_BOOLEAN) || node_is_quantifier(node);
}

static struct node *find_or_make_node(struct loader *loader, const Selvedge__Node *source)
{
    if (source->kind == NODE(IN_SET))
        return make_node(loader, source);
    struct bytes key = key_of(loader, source);
    if (!key.data) {
        rule_lack_memory(loader->fault);
        return NULL;
    }
    struct table_entry *entry = table_find(&loader->known, key);
    struct node *node = entry ? CONTAINER_OF(entry, struct node, entry) : make_node(loader, source);
    if (node && !entry)
        table_add(&loader->known, &node->entry, key);
    if (entry && node->slot == NO_SLOT && is_worth_a_slot(node) && loader->pool->slot_count < MAX_SLOTS)
        node->slot = (uint16_t)loader->pool->slot_count++;
    return node;
}

const struct node *loader_load(struct loader *loader, const Selvedge__Expression *expression, struct rule_fault *fault)
{
    loader->fault = fault;
    size_t count = expression ? expression->n_nodes : 0;
    if (!count || count > MAX_EXPRESSION_NODES) {
        rule_refuse(fault, count ? "the expression has more than 4,096 nodes" : "the expression is empty");
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        const Selvedge__Node *source = expression->nodes[i];
        fault->node = i + 1;
        if (!count_toward_limits(loader, source) || !take_operands(loader, source, i) ||
            !(loader->unused[i] = find_or_make_node(loader, source)))
            return NULL;
    }
    for (uint32_t i = 0; i + 1 < count; i++)
        if (loader->unused[i]) {
            fault->node = i + 1;
            rule_refuse(fault, "nothing uses this node");
            return NULL;
        }
    return loader->unused[count - 1];
}
