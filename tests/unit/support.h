/* What the unit tests share. */
#pragma once

#include "leak_check.h"
#include "readers/read.h"
#include "transform/selection.h"

/* A test whose body has `pool`. A failure in the library fails the test with its message. */
#define POOL_TEST(suite, name)                                                                     \
    static void suite##_##name(hpa_pool *pool, void *unused);                                      \
    Test(suite, name)                                                                              \
    {                                                                                              \
        hpa_error error;                                                                           \
        cr_assert(hpa_run(suite##_##name, NULL, &error), "%s", error.message);                     \
        cr_assert(!has_leaked());                                                                  \
    }                                                                                              \
    static void suite##_##name(hpa_pool *pool, __attribute__((unused)) void *unused)

hpa_profile *profile_from(hpa_pool *pool, const char *content);

/* `name` is relative to testdata/. */
hpa_profile *sample_profile(hpa_pool *pool, const char *name);
hpa_text sample_bytes(hpa_pool *pool, const char *name);

/* What reading `content` fails with; HPA_OK as its status if it does not. */
hpa_error reading_error(hpa_text content);

hpa_selection *default_selection(hpa_pool *pool, const hpa_profile *profile);
hpa_symbol_id symbol_named(const hpa_selection *selection, const char *shown);

/* A seeded generator, the same on every machine. */
uint64_t random_below(uint64_t *state, uint64_t bound);
double random_share(uint64_t *state);  /* between 0 and 1 */
double random_normal(uint64_t *state); /* with mean 0 and deviation 1 */

/* The library's allocation with this number, counted from now, fails; 0 for none. Returns whether
 * the one named before was reached. */
bool fail_allocation(uint64_t number);

/* Runs `task` with each of its allocations failing in turn, and then with none. `name` is for the
 * message. */
void fail_each_allocation(const char *name, hpa_task *task, void *argument);
