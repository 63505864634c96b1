#include "base/numbered_names.h"

#include <string.h>

bool hpa_differ_only_in_numbers(const char *a, const char *b, bool may_lack_numbers)
{
    for (;; a++, b++) {
        size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
        if (!may_lack_numbers && !a_digits != !b_digits)
            return false;
        a += a_digits;
        b += b_digits;
        if (*a != *b || !*a)
            return *a == *b;
    }
}
