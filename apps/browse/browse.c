#include "browse/browse.h"

#include "browse/frame.h"
#include "browse/keys.h"
#include "browse/pages.h"

static void add_tabs(browser *self)
{
    static const page_kind *const KINDS[] = {&sites_page,  &tree_page,  &flame_page, &timeline_page,
                                             &growth_page, &sizes_page, &rss_page,   &summary_page};
    for (size_t i = 0; i < HPA_COUNT(KINDS); i++)
        HPA_PUSH(self->pool, self->tabs, new_page(self->pool, KINDS[i], NULL));
    if (self->step->baseline.profile) {
        self->tab = self->tabs.count;
        HPA_PUSH(self->pool, self->tabs, new_page(self->pool, &changes_page, NULL));
    }
    self->page = self->tabs.items[self->tab];
}

/* While the user reads the screen, the results for the likely next keys are worked out. */
static int next_key(const browser *self)
{
    enum { PAUSE_MS = 250, FOR_EVER = -1 };
    int key = wait_for_key(self->screen, PAUSE_MS);
    while (key == NO_KEY)
        key = wait_for_key(self->screen, work_ahead(self->step) ? 0 : FOR_EVER);
    return key;
}

void browse(const browsed *subject, size_t file)
{
    const job *work = subject->job;
    /* A wrong option is an error on the command line, before the screen is taken over. */
    if (subject->source_root)
        hpa_source_root_new(work->pool, subject->source_root);
    browser self = {.pool = work->pool, .step = first_step(work->pool, subject, file)};
    add_tabs(&self);
    hpa_pool *on_screen = hpa_pool_new(work->pool);
    self.screen = open_display(on_screen, &work->console);
    while (!self.is_done) {
        draw_frame(&self);
        handle_key(&self, next_key(&self));
    }
    hpa_pool_free(on_screen);
    hpa_output *output = open_output(work, work->pool, NULL);
    HPA_EACH (line, self.farewell)
        hpa_print(output, "%s\n", *line);
    hpa_output_finish(output);
}
