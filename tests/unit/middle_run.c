#include "support.h"

#include "measure/noise.h"

Test(middle_run, is_the_one_that_a_stable_sort_puts_in_the_middle)
{
    cr_expect_eq(hpa_middle_run((double[]){7}, 1), 0);
    cr_expect_eq(hpa_middle_run((double[]){9, 3}, 2), 0);
    cr_expect_eq(hpa_middle_run((double[]){1e18, 2, 0, 1, 3}, 5), 1);
    cr_expect_eq(hpa_middle_run((double[]){5, 5, 5, 5}, 4), 2);
    cr_expect_eq(hpa_middle_run((double[]){5, 9, 1, 5, 1, 5}, 6), 3);
}
