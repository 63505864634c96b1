#include "report/span_markup.h"

#include "report/span_tracks.h"
#include "views/estimates.h"

enum { USUAL_BOXES = 400 };

static void write_stops(const hpa_page *page, const hpa_span_tracks *spans, const hpa_plot *plot)
{
    const hpa_profile *profile = page->input->profile;
    hpa_html_open(page, "ol", "span-stops");
    HPA_EACH (stop, spans->stops) {
        double time = (double)(*stop)->time;
        hpa_html_open(page, "li", NULL);
        hpa_html_attribute(page, "data-moment",
                           hpa_format(page->pool, "%.15g", hpa_time_in_units(profile, time)));
        hpa_html_attribute(page, "data-x",
                           hpa_format(page->pool, "%.0f", 1e4 * hpa_place_in_time(plot, time)));
        hpa_html_text(page, hpa_time_text(page->pool, profile, time));
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

static void write_figures(const hpa_page *page, const hpa_span_tracks *spans)
{
    static const struct {
        hpa_metric metric;
        const char *label, *phrase;
        bool counts_from_start;
    } FIGURES[HPA_SPAN_FIGURES] = {
        [HPA_SPAN_ALLOCATED] = {HPA_TOTAL_BYTES, "Allocated", "allocated in", false},
        [HPA_SPAN_RISE] = {HPA_SURVIVING_BYTES, "Net rise", "of net rise by stack in", false},
        [HPA_SPAN_LIVE] = {HPA_END_BYTES, "In use at its end", "in use at the end of", true}};
    hpa_html_open(page, "ol", "span-figures");
    for (int i = 0; i < HPA_SPAN_FIGURES; i++) {
        if (!spans->tracks[i])
            continue;
        const char *metric = hpa_metric_table[FIGURES[i].metric].name;
        const char *command =
            hpa_command_line(page->input, "summary", (hpa_named_option){"metric", metric});
        hpa_html_open(page, "li", NULL);
        hpa_html_attribute(page, "data-metric", metric);
        hpa_html_attribute(page, "data-phrase",
                           i == HPA_SPAN_RISE && spans->leaves_out_exit
                               ? "of net rise by stack, leaving out the frees at the exit, in"
                               : FIGURES[i].phrase);
        hpa_html_attribute(page, "data-from-start", FIGURES[i].counts_from_start ? "" : NULL);
        hpa_html_attribute(page, "data-command",
                           hpa_format(page->pool, "%s %s", hpa_abridged(page->pool, command, 1024),
                                      hpa_option_name(page->pool, "between")));
        hpa_html_attribute(page, "data-tracks", spans->tracks[i]);
        hpa_html_text(page, FIGURES[i].label);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

static void write_sites(const hpa_page *page, const hpa_span_tracks *spans)
{
    hpa_html_open(page, "ol", "span-sites");
    HPA_EACH (site, spans->sites) {
        hpa_html_open(page, "li", NULL);
        hpa_write_function(page, *site);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

static void write_boxes(const hpa_page *page, const hpa_span_tracks *spans)
{
    hpa_html_open(page, "ol", "span-boxes");
    HPA_EACH (box, spans->flame.boxes) {
        hpa_html_open(page, "li", box->paint.role);
        hpa_html_attribute(page, "data-level", hpa_format(page->pool, "%" PRIu32, box->level));
        hpa_html_attribute(page, "data-fill",
                           hpa_format(page->pool, "#%06" PRIx32, box->paint.rgb));
        hpa_html_attribute(page, "data-ink",
                           hpa_format(page->pool, "#%06" PRIx32, hpa_legible_on(box->paint.rgb)));
        hpa_html_attribute(page, "data-link", box->symbol ? page->links[box->symbol] : NULL);
        hpa_html_text(page, box->name);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

void hpa_write_span_data(const hpa_page *page, const hpa_plot *plot)
{
    size_t most_boxes = HPA_MIN(hpa_page_limit(page, USUAL_BOXES), USUAL_BOXES);
    hpa_span_tracks spans = hpa_span_tracks_of(page->pool, page->analyses, most_boxes);
    if (spans.stops.count < 2)
        return;
    hpa_html_open(page, "div", "span-data");
    hpa_html_attribute(page, "hidden", "");
    hpa_html_attribute(page, "data-caveat",
                       hpa_is_sampled(page->input->profile) ? HPA_ESTIMATED : NULL);
    write_stops(page, &spans, plot);
    write_figures(page, &spans);
    write_sites(page, &spans);
    write_boxes(page, &spans);
    hpa_html_close(page);
}
