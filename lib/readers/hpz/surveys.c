/* hpa_profile_finish checks that the figures of each survey fit together. */
#include "readers/hpz/surveys.h"

static hpa_text get_kept_bytes(hpz_reader *self)
{
    hpa_text bytes = get_bytes(self, get_number(self));
    return (hpa_text){hpa_copy(self->profile->pool, bytes), bytes.length};
}

static void read_holders(hpz_reader *self, hpa_survey_holders *holders)
{
    for (size_t left = get_count(self); left; left--) {
        hpa_survey_holder holder = {
            .part = get_below(self, HPA_RSS_PARTS, "a survey has an unknown part")};
        holder.name = get_name(self);
        holder.bytes = get_number(self);
        holder.threads = get_below(self, UINT32_MAX, "a survey has too many threads");
        HPA_PUSH(self->profile->pool, *holders, holder);
    }
}

static hpa_survey get_survey(hpz_reader *self, uint64_t time)
{
    hpa_survey survey = {.time = time};
    survey.process = get_below(self, UINT32_MAX, "a process id has more than 32 bits");
    survey.program = get_string(self);
    uint64_t allocator = get_number(self); /* a later release may know more of them */
    survey.allocator =
        allocator < HPA_ALLOCATORS ? (hpa_allocator)allocator : HPA_ALLOCATOR_UNKNOWN;
    uint32_t flags = get_below(self, 2ULL * HPA_HPZ_PARTIAL, "a survey has an unknown flag");
    survey.is_at_exit = flags & HPA_HPZ_AT_EXIT;
    survey.is_lower_bound = flags & HPA_HPZ_LOWER_BOUND;
    survey.is_partial = flags & HPA_HPZ_PARTIAL;
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++)
        survey.parts[part] = get_number(self);
    survey.heap = get_number(self);
    survey.untold = get_number(self);
    survey.arena_ends = get_number(self);
    survey.kernel_rss = get_number(self);
    survey.recorder = get_number(self);
    survey.highest_rss = get_number(self);
    survey.rows = get_kept_bytes(self);
    read_holders(self, &survey.holders);
    survey.cell_bytes = get_number(self);
    survey.cells = get_kept_bytes(self);
    return survey;
}

void hpa_read_hpz_surveys(hpz_reader *self)
{
    uint64_t time = 0;
    for (size_t left = get_count(self); left; left--) {
        time = hpa_add(self->reader->pool, time, get_number(self));
        HPA_PUSH(self->profile->pool, self->profile->surveys, get_survey(self, time));
    }
}
