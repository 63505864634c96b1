/* Tests that fail if they leak, and need none of the library's inner headers. */
#pragma once

#include <criterion/criterion.h>

/* Criterion does not fail a test for what LeakSanitizer finds at its exit. */
bool has_leaked(void);

#define CHECKED_TEST(suite, name)                                                                  \
    static void suite##_##name(void);                                                              \
    Test(suite, name)                                                                              \
    {                                                                                              \
        suite##_##name();                                                                          \
        cr_assert(!has_leaked());                                                                  \
    }                                                                                              \
    static void suite##_##name(void)
