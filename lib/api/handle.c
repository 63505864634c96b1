#include "api/handle.h"

typedef struct {
    hpa_maker *make;
    const void *arguments;
    void *handle;
} making;

static void make_and_detach(hpa_pool *call_pool, void *argument)
{
    making *self = argument;
    hpa_pool *pool = hpa_pool_new(call_pool);
    self->handle = self->make(pool, self->arguments);
    hpa_pool_detach(pool);
}

void *hpa_make_handle(hpa_maker *make, const void *arguments, hpa_error *error)
{
    making self = {make, arguments, NULL};
    return hpa_run(make_and_detach, &self, error) ? self.handle : NULL;
}
