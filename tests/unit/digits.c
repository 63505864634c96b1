#include "support.h"

#include "base/digits.h"

typedef bool number_taker(hpa_text *text, uint64_t *number);

/* Every byte after every count of digits, with and without room for a whole word behind it. */
static void compare_takers(number_taker *tuned, number_taker *plain, const char *digits)
{
    enum { LENGTH = 24 };
    size_t differences = 0;
    for (size_t count = 0; count < LENGTH; count++)
        for (int byte = 0; byte < 256; byte++)
            for (size_t length = count; length <= LENGTH; length++) {
                char text[LENGTH];
                memcpy(text, digits, LENGTH);
                text[count] = (char)byte;
                hpa_text a = {text, length}, b = a;
                uint64_t from_tuned = 0, from_plain = 0;
                differences += tuned(&a, &from_tuned) != plain(&b, &from_plain)
                               || from_tuned != from_plain || a.length != b.length;
            }
    cr_assert_eq(differences, 0);
}

Test(digits, reads_decimals_as_the_plain_loop_does)
{
    hpa_text text = hpa_text_of("9081726,5");
    uint64_t number = 0;
    cr_assert(hpa_take_short_decimal(&text, &number));
    cr_assert_eq(number, 9081726);
    cr_assert(hpa_equals(text, ",5"));
    compare_takers(hpa_take_short_decimal, hpa_take_decimal, "908172635499999999999999");
}

Test(digits, reads_hexadecimals_as_the_plain_loop_does)
{
    hpa_text text = hpa_text_of("7f09a1b2c3de 0x1");
    uint64_t number = 0;
    cr_assert(hpa_take_lower_hex(&text, &number));
    cr_assert_eq(number, 0x7f09a1b2c3de);
    cr_assert(hpa_equals(text, " 0x1"));
    compare_takers(hpa_take_lower_hex, hpa_take_hex, "f09a1b2c3d4e5678ffffffff");
}
