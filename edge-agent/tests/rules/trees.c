#include "trees.h"

#include "../support/sample.h"

#include <stdlib.h>

static void *allocate(struct arena *arena, size_t size)
{
    void *room = arena_allocate(arena, size);
    REQUIRE(room);
    return room;
}

struct tree *tree_create(struct arena *arena)
{
    struct tree *tree = allocate(arena, sizeof *tree);
    selvedge__expression__init(&tree->expression);
    tree->arena = arena;
    tree->expression.nodes = tree->nodes;
    tree->unused_count = 0;
    return tree;
}

Selvedge__Node *tree_add(struct tree *tree, Selvedge__Node__Kind kind, size_t operand_count, struct bytes text)
{
    REQUIRE(operand_count <= tree->unused_count && tree->expression.n_nodes < TREE_ROOM);
    Selvedge__Node *node = allocate(tree->arena, sizeof *node);
    selvedge__node__init(node);
    node->kind = kind;
    node->text = field_of_bytes(text);
    node->n_operands = operand_count;
    tree->unused_count -= operand_count;
    size_t size = operand_count * sizeof *node->operands;
    node->operands = memcpy(allocate(tree->arena, size), tree->unused + tree->unused_count, size);
    tree->unused[tree->unused_count++] = (uint32_t)tree->expression.n_nodes;
    return tree->nodes[tree->expression.n_nodes++] = node;
}

Selvedge__Node *tree_add_set(struct tree *tree, size_t member_count)
{
    Selvedge__Node *set = tree_add(tree, NODE(IN_SET), 1, BYTES(""));
    set->n_members = member_count;
    set->members = allocate(tree->arena, member_count * sizeof(void *));
    for (size_t i = 0; i < member_count; i++)
        selvedge__member__init(set->members[i] = allocate(tree->arena, sizeof(Selvedge__Member)));
    return set;
}

static void write_operation(struct tree *tree, struct bytes name, struct bytes rest)
{
    uint64_t count = 0;
    REQUIRE(bytes_to_number(bytes_take_until(&rest, ':'), TREE_ROOM, &count));
    const ProtobufCEnumDescriptor *kinds = &selvedge__node__kind__descriptor;
    for (const ProtobufCEnumValue *kind = kinds->values; kind < kinds->values + kinds->n_values; kind++)
        if (bytes_equal(name, bytes_of_text(kind->name))) {
            tree_add(tree, kind->value, count, rest);
            return;
        }
    tree_add(tree, NODE(FUNCTION), count, name);
}

struct tree *tree_write(struct tree *tree, const char *postfix)
{
    for (struct bytes rest = bytes_of_text(postfix); rest.length;) {
        struct bytes word = bytes_take_until(&rest, ' ');
        struct bytes after_name = word;
        struct bytes name = bytes_take_until(&after_name, '/');
        if (bytes_start_with(word, BYTES("'")))
            tree_add(tree, NODE(TEXT), 0, bytes_after(word, 1));
        else if (bytes_start_with(word, BYTES("#")))
            tree_add(tree, NODE(INTEGER), 0, BYTES(""))->number = strtoll((const char *)word.data + 1, NULL, 10);
        else if (after_name.length)
            write_operation(tree, name, after_name);
        else
            tree_add(tree, NODE(FIELD), 0, name);
    }
    return tree;
}
