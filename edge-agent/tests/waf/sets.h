/* Writes managed sets as C literals, and runs them on requests that are written as on the wire. Failures abort. */
#pragma once

#include "../support/sample.h"
#include "waf/set.h"
#include "waf/transform.h"

#define MESSAGE(Type, type, ...) \
    (&(Selvedge__##Type){.base = PROTOBUF_C_MESSAGE_INIT(&selvedge__##type##__descriptor), __VA_ARGS__})
#define REPEATED(field, Type, ...) .field = (Type[]){__VA_ARGS__}, .n_##field = COUNT_OF(((Type[]){__VA_ARGS__}))
#define TEXT(literal) sample_field(BYTES(literal))
#define ACTION(name) SELVEDGE__ACTION__##name

#define OF(name, ...) MESSAGE(Selector, selector, .collection = COLLECTION(name), __VA_ARGS__)
#define TARGETS(...) REPEATED(targets, Selvedge__Selector *, __VA_ARGS__)
#define AFTER(...) REPEATED(transformations, Selvedge__Condition__Transformation, __VA_ARGS__)
#define WHEN(kind, literal, ...) \
    MESSAGE(Condition, condition, .comparison = COMPARISON(kind), .argument = TEXT(literal), __VA_ARGS__)
#define CHAIN(...) REPEATED(conditions, Selvedge__Condition *, __VA_ARGS__)
#define RULE(n, ...) MESSAGE(ManagedRule, managed_rule, .id = id_of(n), .number = (n), __VA_ARGS__)
#define RULES(...) REPEATED(rules, Selvedge__ManagedRule *, __VA_ARGS__)
#define SET(...) MESSAGE(ManagedSet, managed_set, .judge_id = id_of(JUDGE), __VA_ARGS__)
#define EXECUTE(...) MESSAGE(Execute, execute, __VA_ARGS__)

/* An id is its number, 16 times. */
enum {
    JUDGE = 99,
    SET_ID = 100,
};

ProtobufCBinaryData id_of(uint8_t number);

struct bytes pack_set(const Selvedge__ManagedSet *source, struct arena *arena);
struct waf_set *load_set(const Selvedge__ManagedSet *source, struct waf_problem *problem);

/* Lines end in a line feed alone, and the first has no version. It points into `text` and `arena`. */
struct waf_request read_request(struct bytes text, struct arena *arena);

/* The verdicts, as in `LOG 2 (2 ARGS:a x) BLOCK 99 5/5 (1 ARGS:b y)`, and then `exhausted` if it is. */
const char *describe_result(const struct waf_result *result, bool shows_matches);
