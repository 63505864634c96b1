#include "base/progress.h"

typedef struct {
    hpa_output *into;
    hpa_progress *progress;
    uint64_t written;
} counter;

static void write_and_count(hpa_output *output, hpa_text bytes, bool last)
{
    counter *self = output->consumer_state;
    self->into->consume(self->into, bytes, last);
    self->progress("wrote", self->written += bytes.length, 0, last);
}

hpa_output *hpa_with_progress(hpa_output *output, hpa_progress *progress)
{
    if (!progress)
        return output;
    counter *self = HPA_NEW(output->pool, counter, 1);
    *self = (counter){.into = output, .progress = progress};
    return hpa_output_new(output->pool, write_and_count, self);
}
