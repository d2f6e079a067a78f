/* Which modules the operator has switched off. The body of a Switches entry is a module_set, in four bytes. */
#pragma once

#include "base/writer.h"
#include "proto/switches.pb-c.h"
#include "store/store.h"

/* One bit for each module. */
typedef uint32_t module_set;

#define MODULE(name) ((module_set)1 << SELVEDGE__SWITCHES__MODULE__##name)

/* Before any process forks. The name must outlast it. */
void switches_name_edge(const char *name);

/* Looks into the store only once after each commit. */
module_set switched_off(const struct store_view *view);

bool switches_are_known(const Selvedge__Switches *switches);
void encode_switches(struct writer *writer, const Selvedge__Switches *switches);
