#include "support.h"

#include "base/text_file.h"

#include <math.h>

#ifdef HPA_SANITIZED
#include <sanitizer/lsan_interface.h>
#endif

bool has_leaked(void)
{
#ifdef HPA_SANITIZED
    return __lsan_do_recoverable_leak_check();
#else
    return false;
#endif
}

hpa_profile *profile_from(hpa_pool *pool, const char *content)
{
    return hpa_read_text(pool, "input", hpa_text_of(content), &(hpa_read_options){0});
}

hpa_profile *sample_profile(hpa_pool *pool, const char *name)
{
    return hpa_read(pool, hpa_format(pool, HPA_TESTDATA "/%s", name), &(hpa_read_options){0});
}

hpa_text sample_bytes(hpa_pool *pool, const char *name)
{
    return hpa_read_text_file(pool, hpa_format(pool, HPA_TESTDATA "/%s", name));
}

static void read_content(hpa_pool *pool, void *content)
{
    hpa_read_text(pool, "input", *(hpa_text *)content, &(hpa_read_options){0});
}

hpa_error reading_error(hpa_text content)
{
    hpa_error error;
    hpa_run(read_content, &content, &error);
    return error;
}

hpa_selection *default_selection(hpa_pool *pool, const hpa_profile *profile)
{
    return hpa_select(pool, profile, &(hpa_select_options){0});
}

hpa_symbol_id symbol_named(const hpa_selection *selection, const char *shown)
{
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++)
        if (hpa_same(selection->symbols.items[id].shown, shown))
            return id;
    hpa_fail(selection->pool, HPA_UNSUPPORTED, "no symbol is shown as '%s'", shown);
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    *state += 1;
    return hpa_hash(state, sizeof *state) % bound;
}

double random_share(uint64_t *state)
{
    return ((double)random_below(state, 1 << 30) + 0.5) / (1 << 30);
}

double random_normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(random_share(state)));
    return radius * cos(2 * M_PI * random_share(state));
}

static uint64_t allocations_until_failure;

bool fail_allocation(uint64_t number)
{
    bool was_reached = allocations_until_failure == 0;
    allocations_until_failure = number;
    return was_reached;
}

void fail_each_allocation(const char *name, hpa_task *task, void *argument)
{
    for (uint64_t number = 1;; number++) {
        hpa_error error;
        fail_allocation(number);
        bool succeeded = hpa_run(task, argument, &error), was_reached = fail_allocation(0);
        cr_assert(was_reached ? error.status == HPA_NO_MEMORY : succeeded,
                  "allocation %" PRIu64 " of %s: %s", number, name, error.message);
        if (!was_reached)
            return;
    }
}

static bool must_fail(void)
{
    return allocations_until_failure && --allocations_until_failure == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return must_fail() ? NULL : __real_realloc(block, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */
