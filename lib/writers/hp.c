/* The input of hp2ps: the largest allocation sites and the rest, in each detailed snapshot. */
#include "base/unicode.h"
#include "measure/series.h"
#include "writers/figures.h"

/* hp2ps draws 20 bands, and one of them is the rest. */
enum { MOST_BANDS = 19 };

/* One word that is neither a number, nor a string, nor a keyword. */
static const char *band_name(hpa_writer *writer, const char *shown)
{
    char *name = hpa_format(writer->pool, "_%s", hpa_printable(writer->pool, shown));
    for (char *space = name; (space = strchr(space, ' '));)
        *space = '%';
    bool needs_prefix =
        !name[1] || hpa_is_digit(name[1]) || name[1] == '"'
        || hpa_matches_any("JOB|DATE|SAMPLE_UNIT|VALUE_UNIT|MARK|BEGIN_SAMPLE|END_SAMPLE",
                           name + 1);
    return needs_prefix ? name : name + 1;
}

static void put_setting(hpa_writer *writer, const char *key, const char *value)
{
    hpa_print(writer->output, "%s \"%s\"\n", key, hpa_one_line(writer, value, "\"", '\''));
}

static void write_header(hpa_writer *writer)
{
    const hpa_profile *profile = writer->profile;
    const char *command = profile->properties[HPA_PROPERTY_COMMAND], *tick = hpa_tick_name(profile);
    put_setting(writer, "JOB", command ? command : profile->properties[HPA_PROPERTY_PROFILER]);
    put_setting(writer, "DATE", "date not recorded");
    put_setting(writer, "SAMPLE_UNIT", tick ? tick : "steps");
    put_setting(writer, "VALUE_UNIT", profile->properties[HPA_PROPERTY_UNIT]);
}

static void write_sample(hpa_output *output, uint64_t time, const hpa_strings *names,
                         const uint64_t *values)
{
    hpa_print(output, "BEGIN_SAMPLE %" PRIu64 ".0\n", time);
    for (size_t band = 0; band < names->count; band++)
        if (values[band])
            hpa_print(output, "%s %" PRIu64 "\n", names->items[band], values[band]);
    hpa_print(output, "END_SAMPLE %" PRIu64 ".0\n", time);
}

static void write_hp(hpa_writer *writer)
{
    hpa_sketch_timeline(writer);
    const hpa_snapshots *snapshots = &writer->profile->snapshots;
    const hpa_selection *selection = hpa_writer_selection(writer);
    hpa_bands bands = hpa_largest_bands(selection->pool, selection, MOST_BANDS, 0);
    hpa_strings names = {0};
    HPA_EACH (site, bands.sites)
        HPA_PUSH(writer->pool, names, band_name(writer, selection->symbols.items[*site].shown));
    HPA_PUSH(writer->pool, names, names.count ? "(other)" : "(heap)");

    /* Without any band, the snapshots that have no stacks are as good as the others. */
    const hpa_snapshots *written = bands.sites.count ? &bands.snapshots : snapshots;
    write_header(writer);
    for (size_t i = 0; i < written->count; i++)
        write_sample(writer->output, written->items[i].time, &names,
                     bands.sites.count ? bands.values + i * names.count : &written->items[i].heap);

    hpa_keep_timeline(writer, written);
    if (written->count < snapshots->count)
        hpa_remark(writer, "the %zu snapshots without stacks are left out",
                   snapshots->count - written->count);
    hpa_remark(writer, "the bands are the largest allocation sites, without their callers");
}

const hpa_writable hpa_hp_writable = {.name = "hp", .file_names = "*.hp", .write = write_hp};
