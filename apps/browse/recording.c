#include "browse/recording.h"

#include "browse/browse.h"
#include "browse/display.h"

void require_browsable(const job *self)
{
    require_terminal(self->pool, "without --browse, `run` prints a summary");
    if (self->options->has_span)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "--browse opens the whole run; leave out --between, and pick the span on the "
                 "timeline");
}

void browse_recording(job *self, const whole_runs *runs, const keeping *kept)
{
    bool is_in_file = kept->is_hpz && !is_by_process(kept->place.path) && runs->count == 1;
    browsed_file file = {.input = {.path = is_in_file ? kept->place.path : "the recording",
                                   .profile = runs->items->sum,
                                   .is_transient = !is_in_file}};
    /* The job's operands are the program's, and what a report must not replace is its recording. */
    job browsing = *self;
    browsing.inputs = (hpa_strings){&file.input.path, is_in_file, 0};
    browse(&(browsed){.job = &browsing, .files = {&file, 1, 0}}, 0);
}
