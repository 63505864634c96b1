/*
 * A site rises steadily if one of three tests says so: it follows a straight line to the end, it
 * climbs in steps that have not stopped, or the floor under its ups and downs follows a line.
 * The other shapes only describe.
 *
 * The rate is the Theil-Sen slope: the median of the slopes between all pairs of points, which a
 * quarter of wild points does not move. The steadiness is Kendall's tau: the share of pairs that
 * rise, minus the share that fall. Both are taken from where a steady rise begins, and for the
 * other shapes over the later half of the run.
 */
#include "analysis/shape.h"

#include <math.h>

const char *const hpa_shape_names[HPA_SHAPES] = {"growing", "sawtooth", "slowing", "uneven",
                                                 "step",    "levelled", "burst"};

enum { MOST = HPA_MOST_SHAPE_POINTS, QUARTERS = 4, FEWEST_FOR_QUARTERS = 8 };

/* A pace under this share of the mean pace counts as none. */
static const double LEVEL_PACE = 0.15;
/* Over a whole run, the late pace of a straight line is at least this share of its early pace. */
static const double STRAIGHT_PACE = 0.55;

typedef struct {
    const hpa_data_point *points;
    size_t count;
    double period;
} curve;

static curve part_of(curve whole, size_t from, size_t to)
{
    return (curve){whole.points + from, to - from, whole.period};
}

static hpa_data_point last_of(curve self)
{
    return self.points[self.count - 1];
}

static double duration_of(curve self)
{
    return last_of(self).x - self.points->x;
}

static double step_before(curve self, size_t index)
{
    return self.points[index].y - self.points[index - 1].y;
}

/* Moments of a curve, as shares of its time. */
static const double ONE_THIRD = 1.0 / 3, HALFWAY = 0.5, TWO_THIRDS = 2.0 / 3;

/* The first point at or after this share of the time. */
static size_t index_at(curve self, double share)
{
    size_t index = 0;
    while (index + 1 < self.count
           && self.points[index].x < self.points->x + share * duration_of(self))
        index++;
    return index;
}

static double value_at(curve self, double share)
{
    size_t after = index_at(self, share);
    if (!after)
        return self.points->y;
    hpa_data_point from = self.points[after - 1], to = self.points[after];
    return from.y
           + (to.y - from.y) * (self.points->x + share * duration_of(self) - from.x)
                 / (to.x - from.x);
}

static hpa_data_point median_point(curve self)
{
    double values[MOST];
    for (size_t i = 0; i < self.count; i++)
        values[i] = self.points[i].y;
    return (hpa_data_point){(self.points[(self.count - 1) / 2].x + self.points[self.count / 2].x)
                                / 2,
                            hpa_median(values, self.count)};
}

/* The deviation of a single point, from the differences between neighbours. */
static double noise_of(curve self, double slope)
{
    double steps[MOST];
    for (size_t i = 1; i < self.count; i++)
        steps[i - 1] = step_before(self, i) - slope * (self.points[i].x - self.points[i - 1].x);
    return hpa_robust_deviation(steps, self.count - 1) / sqrt(2);
}

/* An estimate of B bytes has a variance of at most B × period, whatever the blocks' sizes. */
static bool exceeds_sampling_noise(curve self, double from, double to)
{
    enum { DEVIATIONS = 3 };
    return to - from > DEVIATIONS * sqrt(self.period * (fabs(from) + fabs(to)));
}

/* ---- A straight line ---- */

/* How far a point may lie from the line, as a share of the rise. */
static const struct {
    double error_of_fewest; /* with HPA_FEWEST_SHAPE_POINTS points */
    double error;           /* with more */
} FEW_POINTS = {
    .error_of_fewest = 0.08,
    .error = 0.12,
};

/* With too few points to tell their scatter, each must rise and lie close to the line. */
static bool few_points_are_straight(curve self, hpa_fitted_line line)
{
    double rise = line.slope * duration_of(self);
    double allowed = rise
                         * (self.count <= HPA_FEWEST_SHAPE_POINTS ? FEW_POINTS.error_of_fewest
                                                                  : FEW_POINTS.error)
                     + sqrt(self.period * rise);
    for (size_t i = 0; i < self.count; i++)
        if (fabs(self.points[i].y - hpa_line_at(line, self.points[i].x)) > allowed
            || (i && step_before(self, i) <= 0))
            return false;
    return true;
}

/* The test for a straight line among enough points. */
static const struct {
    double least_scatters;   /* the rise is this many times the scatter around the line */
    double scatters_by_root; /* and this many over the root of the number of points */
    double least_pace;       /* of each quarter, as a share of the line's slope */
    double median_variance;  /* of a difference of two medians: about pi times that of a mean */
    double errors;           /* standard errors by which the last quarter may seem level */
    size_t fewest_to_fit;    /* points that the last quarter needs for a slope of its own */
} QUARTER = {
    .least_scatters = 3.5,
    .scatters_by_root = 24,
    .least_pace = 0.3,
    .median_variance = 3,
    .errors = 3,
    .fewest_to_fit = 3,
};

/* The rise must stand out from the scatter, every quarter must take part in it, and the last one
 * must neither have stopped nor have less than `least_late_pace` of the first one's pace. */
static bool quarters_are_straight(curve self, hpa_fitted_line line, double least_late_pace)
{
    double duration = duration_of(self), rise = line.slope * duration;
    if (rise
        < line.scatter
              * fmax(QUARTER.least_scatters, QUARTER.scatters_by_root / sqrt((double)self.count)))
        return false;
    double paces[QUARTERS];
    curve quarter = part_of(self, 0, self.count / QUARTERS);
    hpa_data_point before = median_point(quarter);
    for (size_t i = 1; i < QUARTERS; i++) {
        quarter = part_of(self, i * self.count / QUARTERS, (i + 1) * self.count / QUARTERS);
        hpa_data_point middle = median_point(quarter);
        paces[i] = (middle.y - before.y) / (middle.x - before.x);
        if (paces[i] < QUARTER.least_pace * line.slope)
            return false;
        before = middle;
    }
    /* The standard error of a pace between the medians of two quarters. */
    double noise = noise_of(self, line.slope);
    double error = sqrt(QUARTER.median_variance * noise * noise / (double)quarter.count
                        + self.period * rise / QUARTERS)
                   / (duration / QUARTERS);
    if (paces[QUARTERS - 1] + error < least_late_pace * paces[1])
        return false;
    return quarter.count < QUARTER.fewest_to_fit
           || hpa_fit_line(quarter.points, quarter.count).slope + QUARTER.errors * error
                  >= LEVEL_PACE * line.slope;
}

static bool is_straight(curve self, hpa_fitted_line line, double least_late_pace)
{
    if (!exceeds_sampling_noise(self, hpa_line_at(line, self.points->x),
                                hpa_line_at(line, last_of(self).x)))
        return false;
    return self.count < FEWEST_FOR_QUARTERS ? few_points_are_straight(self, line)
                                            : quarters_are_straight(self, line, least_late_pace);
}

/* A line that starts after the beginning of the run. */
static const struct {
    double long_share;     /* a line over less of the run may only regain an earlier size */
    size_t ignored_part;   /* the first 1/4 of the earlier points does not count for that */
    size_t higher_part;    /* it does if over 1/6 of them are above the line's middle */
    double warm_up_pace;   /* an earlier rise at this share of the slope is a warm-up */
    double least_scatters; /* the rise is this many times the scatter around the line */
} LATE_START = {
    .long_share = 0.7,
    .ignored_part = 4,
    .higher_part = 6,
    .warm_up_pace = 0.5,
    .least_scatters = 6,
};

/* Whether a late rise only regains what the site held before, as the last of a few batches does. */
static bool only_regains(curve whole, size_t start, hpa_fitted_line line)
{
    double halfway = hpa_line_at(line, (whole.points[start].x + last_of(whole).x) / 2);
    size_t higher = 0;
    for (size_t i = start / LATE_START.ignored_part; i < start; i++)
        higher += whole.points[i].y > halfway;
    return higher * LATE_START.higher_part > start;
}

/* Leaves out ever more of the start, which may be warm-up or a time without load. */
static bool find_straight_line(curve whole, hpa_shape_fit *fit)
{
    enum { EIGHTHS = 8, LATEST_AFTER_WARM_UP = 4, LATEST = 6 };
    for (size_t eighth = 0; eighth <= LATEST; eighth++) {
        size_t start = index_at(whole, (double)eighth / EIGHTHS);
        /* The rise begins where the site last had its first size. */
        while (start + 1 < whole.count && whole.points[start + 1].y == whole.points->y)
            start++;
        curve span = part_of(whole, start, whole.count);
        double share = duration_of(span) / duration_of(whole);
        if ((start && span.count <= HPA_FEWEST_SHAPE_POINTS) || share < 1.0 / EIGHTHS)
            return false;
        hpa_fitted_line line = hpa_fit_line(span.points, span.count);
        double rise_before = hpa_line_at(line, span.points->x) - whole.points->y;
        bool follows_warm_up =
            rise_before > line.slope * (span.points->x - whole.points->x) * LATE_START.warm_up_pace;
        if ((follows_warm_up && eighth > LATEST_AFTER_WARM_UP)
            || (share < LATE_START.long_share && only_regains(whole, start, line)))
            continue;
        /* Each further try is a further chance for noise, so it needs a clearer rise. */
        if (eighth && line.slope * duration_of(span) < LATE_START.least_scatters * line.scatter)
            continue;
        /* The tail of a cache that fills ever more slowly is nearly straight, so after a warm-up a
         * shorter span has to be straighter. */
        if (!is_straight(span, line, follows_warm_up ? pow(STRAIGHT_PACE, share) : STRAIGHT_PACE))
            continue;
        *fit = (hpa_shape_fit){HPA_SHAPE_GROWING, start, line.slope, line.tau, 0};
        return true;
    }
    return false;
}

/* ---- Steps that go on: a rare leak, a vector that doubles, a load that varies ---- */

/* Sizes are shares of the whole rise. */
static const struct {
    size_t fewest_steps;    /* fewer may be phases of the program */
    double least_step;      /* a smaller rise is not a step */
    double largest_step;    /* a vector that doubles takes half in its last step */
    double most_falls;      /* of all falls together */
    double least_late_rise; /* in the later half of the time */
    double longest_wait;    /* since the last step, in widest gaps between steps */
    double least_duration;  /* from the first step to the last, as a share of the run */
} STAIRS = {
    .fewest_steps = 4,
    .least_step = 0.005,
    .largest_step = 0.6,
    .most_falls = 0.1,
    .least_late_rise = 0.38,
    .longest_wait = 1.5,
    .least_duration = 1.0 / 3,
};

static bool find_staircase(curve whole, hpa_shape_fit *fit)
{
    double total = last_of(whole).y - whole.points->y, highest = whole.points->y;
    if (!exceeds_sampling_noise(whole, whole.points->y, last_of(whole).y))
        return false;
    double falls = 0, largest_step = 0, widest_gap = 0;
    size_t steps = 0, first = 0, latest = 0;
    for (size_t i = 1; i < whole.count; i++) {
        falls += fmax(0, -step_before(whole, i));
        if (whole.points[i].y - highest < total * STAIRS.least_step)
            continue;
        largest_step = fmax(largest_step, whole.points[i].y - highest);
        highest = whole.points[i].y;
        widest_gap = steps ? fmax(widest_gap, whole.points[i].x - whole.points[latest].x) : 0;
        first = steps++ ? first : i;
        latest = i;
    }
    if (steps < STAIRS.fewest_steps || falls > total * STAIRS.most_falls
        || largest_step > total * STAIRS.largest_step)
        return false;
    /* The next step must not be overdue, and the later half must have its part of the rise. */
    double wait = last_of(whole).x - whole.points[latest].x;
    curve span = part_of(whole, first - 1, whole.count);
    if (wait > STAIRS.longest_wait * widest_gap
        || whole.points[latest].x - whole.points[first].x
               < duration_of(whole) * STAIRS.least_duration
        || last_of(span).y - value_at(span, HALFWAY) < total * STAIRS.least_late_rise)
        return false;
    hpa_fitted_line line = hpa_fit_line(span.points, span.count);
    *fit = (hpa_shape_fit){HPA_SHAPE_GROWING, first - 1,
                           line.slope > 0 ? line.slope : total / duration_of(span), line.tau, 0};
    return true;
}

/* ---- A floor that rises ---- */

/* What counts as a tooth, and when teeth make a rising site a sawtooth. */
static const struct {
    double least_fall;      /* as a share of the second deepest fall */
    double small_climb;     /* the quantile of the rises that counts as a small one */
    size_t ramp_climbs;     /* ramps have this many rising steps for each falling one */
    double ramp_depth;      /* and their falls are this many median rises deep */
    size_t fewest;          /* teeth in a sawtooth */
    double depth_of_ramps;  /* the least depth of its teeth, as a share of the rise */
    double depth_of_others; /* the same for teeth that are not ramps */
} TEETH = {
    .least_fall = 0.25,
    .small_climb = 0.25,
    .ramp_climbs = 2,
    .ramp_depth = 2,
    .fewest = 3,
    .depth_of_ramps = 0.05,
    .depth_of_others = 0.3,
};

typedef struct {
    size_t count;       /* falls of a quarter of the deepest or more */
    double depth;       /* their median */
    double small_climb; /* the lower quartile of the rises from one point to the next */
    bool are_ramps;     /* slow rises and sudden falls, unlike noise */
} teeth;

static teeth teeth_of(curve self)
{
    double falls[MOST], climbs[MOST];
    size_t fall_count = 0, climb_count = 0, falling_steps = 0;
    for (size_t i = 1; i < self.count; i++) {
        double step = step_before(self, i);
        falling_steps += step < 0;
        if (step > 0)
            climbs[climb_count++] = step;
        else if (step < 0 && fall_count && step_before(self, i - 1) < 0)
            falls[fall_count - 1] -= step;
        else if (step < 0)
            falls[fall_count++] = -step;
    }
    /* One fall may be the end of a warm-up, so the second deepest sets the scale. */
    double scale =
        fall_count < 2 ? 0 : hpa_quantile(falls, fall_count, 1 - 1 / (double)(fall_count - 1));
    teeth result = {.small_climb = hpa_quantile(climbs, climb_count, TEETH.small_climb)};
    for (size_t i = 0; i < fall_count; i++)
        if (falls[i] >= scale * TEETH.least_fall)
            falls[result.count++] = falls[i];
    result.depth = hpa_median(falls, result.count);
    result.are_ramps = climb_count >= TEETH.ramp_climbs * falling_steps
                       && result.depth >= TEETH.ramp_depth * hpa_median(climbs, climb_count);
    return result;
}

/* When the floor under the teeth counts as rising. */
static const struct {
    double least_climbs;   /* it rises by more than this many small climbs */
    double least_fall;     /* a trough follows a fall of this share of the teeth's depth */
    size_t fewest_troughs; /* a line through two says nothing */
    double least_duration; /* the troughs span this share of the run */
    double least_scatters; /* they rise by more than this many times the noise */
    double trough_tau;     /* the least Kendall's tau of the troughs */
    double stretch_tau;    /* and of the lowest points of stretches */
} FLOOR = {
    .least_climbs = 1.5,
    .least_fall = 0.5,
    .fewest_troughs = 3,
    .least_duration = 0.4,
    .least_scatters = 5,
    .trough_tau = 0.7,
    .stretch_tau = 0.85,
};

/* Under ramps, the floor is the point after each fall. A snapshot can miss the bottom of a tooth by
 * one climb, and by more with each tooth, so the floor must rise by more than that. */
static bool find_rising_troughs(curve whole, teeth saw, hpa_shape_fit *fit)
{
    hpa_data_point troughs[MOST];
    curve floor = {troughs, 0, whole.period};
    double fall = 0;
    for (size_t i = 1; i < whole.count; i++) {
        fall = step_before(whole, i) < 0 ? fall - step_before(whole, i) : 0;
        if (fall >= saw.depth * FLOOR.least_fall
            && (i + 1 == whole.count || step_before(whole, i + 1) >= 0))
            troughs[floor.count++] = whole.points[i];
    }
    if (!saw.are_ramps || floor.count < FLOOR.fewest_troughs
        || duration_of(floor) < duration_of(whole) * FLOOR.least_duration)
        return false;
    hpa_fitted_line line = hpa_fit_line(troughs, floor.count);
    curve late = part_of(floor, (floor.count - 1) / 2, floor.count);
    double rise = line.slope * duration_of(floor);
    double late_slope = hpa_fit_line(late.points, late.count).slope;
    if (rise <= fmax(FLOOR.least_climbs * saw.small_climb,
                     FLOOR.least_scatters * fmax(line.scatter, noise_of(whole, 0)))
        || line.tau < FLOOR.trough_tau || late_slope < STRAIGHT_PACE * line.slope
        || late_slope * duration_of(late) < saw.small_climb
        || last_of(floor).y - troughs[floor.count - 2].y + saw.small_climb / 2 <= 0
        || !exceeds_sampling_noise(floor, troughs->y, troughs->y + rise))
        return false;
    *fit = (hpa_shape_fit){HPA_SHAPE_SAWTOOTH, 0, line.slope, line.tau, 0};
    return true;
}

/* Under other ups and downs, it is the lowest point of each of six to eight stretches. */
static bool find_rising_floor(curve whole, teeth saw, hpa_shape_fit *fit)
{
    enum { MOST_STRETCHES = 8, FEWEST_STRETCHES = 6, FEWEST_POINTS = 4 };
    if (find_rising_troughs(whole, saw, fit))
        return true;
    size_t count = HPA_MIN(HPA_MIN(saw.count + 1, MOST_STRETCHES), whole.count / FEWEST_POINTS);
    if (count < FEWEST_STRETCHES)
        return false;
    hpa_data_point lowest[MOST_STRETCHES];
    for (size_t stretch = 0; stretch < count; stretch++) {
        size_t from = stretch * whole.count / count, to = (stretch + 1) * whole.count / count;
        lowest[stretch] = whole.points[from];
        for (size_t i = from; i < to; i++)
            if (whole.points[i].y < lowest[stretch].y)
                lowest[stretch] = whole.points[i];
    }
    /* The first stretch may start from nothing, below a level floor. */
    for (size_t skipped = 0; skipped < 2 && count - skipped >= FEWEST_STRETCHES; skipped++) {
        curve floor = {lowest + skipped, count - skipped, whole.period};
        hpa_fitted_line line = hpa_fit_line(floor.points, floor.count);
        if (line.slope * duration_of(floor) <= FLOOR.least_climbs * saw.small_climb
            || line.tau < FLOOR.stretch_tau || !is_straight(floor, line, STRAIGHT_PACE))
            continue;
        *fit = (hpa_shape_fit){HPA_SHAPE_SAWTOOTH, 0, line.slope, line.tau, 0};
        return true;
    }
    return false;
}

/* ---- The other shapes ---- */

/* The shape "step". */
static const struct {
    double least_size; /* of a sudden rise, as a share of the whole rise */
    size_t longest;    /* more sudden rises in a row are a slope */
    size_t most;       /* steps */
    double least_sum;  /* of the steps, as a share of the whole rise */
    double start_up;   /* the last step comes after this share of the run */
} STEP = {
    .least_size = 0.2,
    .longest = 2,
    .most = 3,
    .least_sum = 0.8,
    .start_up = 0.2,
};

/* Whether up to three sudden rises make nearly all of `rise`, and not only at the start. */
static bool rises_in_steps(curve self, double rise)
{
    double suddenly = 0;
    size_t steps = 0, latest = 0, run = 0;
    for (size_t i = 1; i < self.count; i++) {
        bool is_sudden = step_before(self, i) >= rise * STEP.least_size;
        run = is_sudden ? run + 1 : 0;
        if (run > STEP.longest)
            return false;
        steps += run == 1;
        suddenly += is_sudden ? step_before(self, i) : 0;
        latest = run == 1 ? i : latest;
    }
    return steps <= STEP.most && suddenly >= rise * STEP.least_sum && latest > 1
           && latest > index_at(self, STEP.start_up);
}

/* How the end of a curve tells a burst, a level and a continuing rise apart. */
static const struct {
    double jump_noises;  /* a last point this far above the last quarter is the final level */
    double burst_level;  /* a burst ends below this share of its highest size */
    double burst_depth;  /* or has teeth as deep as this share of it */
    double rise_noises;  /* a rise of at most this many times the noise is level */
    double end_scatters; /* so is a last quarter that rises by fewer times its scatter */
} ENDING = {
    .jump_noises = 4,
    .burst_level = 0.5,
    .burst_depth = 1.0 / 3,
    .rise_noises = 5,
    .end_scatters = 2,
};

static hpa_growth_shape other_shape(curve whole, teeth saw, double late_pace)
{
    double highest = 0, first = whole.points->y;
    for (size_t i = 0; i < whole.count; i++)
        highest = fmax(highest, whole.points[i].y);
    curve end = part_of(whole, whole.count - HPA_MAX(whole.count / QUARTERS, 1), whole.count);
    double level = median_point(end).y, noise = noise_of(whole, 0);
    if (last_of(whole).y - level > ENDING.jump_noises * noise)
        level = last_of(whole).y;
    if (level < highest * ENDING.burst_level
        || (saw.count > 1 && saw.depth >= highest * ENDING.burst_depth))
        return exceeds_sampling_noise(whole, fmin(level, highest - saw.depth), highest)
                   ? HPA_SHAPE_BURST
                   : HPA_SHAPE_LEVELLED;
    double rise = level - first;
    if (rise <= ENDING.rise_noises * noise_of(whole, hpa_fit_line(whole.points, whole.count).slope)
        || !exceeds_sampling_noise(whole, first, level))
        return HPA_SHAPE_LEVELLED;
    if (rises_in_steps(whole, rise))
        return HPA_SHAPE_STEP;

    end = part_of(whole, whole.count - HPA_MIN(HPA_MAX(end.count, 2), whole.count), whole.count);
    hpa_fitted_line line = hpa_fit_line(end.points, end.count);
    if (line.slope < LEVEL_PACE * rise / duration_of(whole)
        || line.slope * duration_of(end) < ENDING.end_scatters * line.scatter)
        return HPA_SHAPE_LEVELLED;
    return late_pace < STRAIGHT_PACE ? HPA_SHAPE_SLOWING : HPA_SHAPE_UNEVEN;
}

/* When the last third of the run is slower than the middle third. */
static const struct {
    double most_pace; /* it rises by less than this share of the middle third's rise */
    double noises;    /* even with this many times the noise added */
} SLOWING = {
    .most_pace = 0.8,
    .noises = 3,
};

static double late_pace_of(curve self)
{
    /* The last point may have caught the first frees of the exit. */
    double end = fmax(last_of(self).y, self.points[self.count - 2].y);
    double early = value_at(self, ONE_THIRD) - self.points->y,
           middle = value_at(self, TWO_THIRDS) - value_at(self, ONE_THIRD),
           late = end - value_at(self, TWO_THIRDS);
    /* Among few points, the bend of the curve itself would pass for noise. */
    double noise = self.count >= 2 * (size_t)FEWEST_FOR_QUARTERS
                       ? noise_of(self, (middle + late) / (duration_of(self) * 2 / 3))
                       : sqrt(self.period * fmax(middle, 0));
    return early > 0 && late + SLOWING.noises * noise < SLOWING.most_pace * middle
               ? fmax(late, 0) / early
               : 1;
}

hpa_shape_fit hpa_shape_of(const hpa_data_point *points, size_t count, double period)
{
    curve whole = {points, count, period};
    hpa_shape_fit fit = {.shape = HPA_SHAPE_LEVELLED, .late_pace = 1};
    size_t unchanged = 1;
    while (unchanged < count && points[unchanged].y == points->y)
        unchanged++;
    if (unchanged == count)
        return fit;

    teeth saw = teeth_of(whole);
    double late_pace = late_pace_of(whole);
    if (count > 2 && (find_straight_line(whole, &fit) || find_staircase(whole, &fit))) {
        double rise = fit.slope * (last_of(whole).x - points[fit.start].x);
        if (saw.count >= TEETH.fewest
            && saw.depth >= rise * (saw.are_ramps ? TEETH.depth_of_ramps : TEETH.depth_of_others)) {
            fit.shape = HPA_SHAPE_SAWTOOTH;
            find_rising_floor(whole, saw, &fit);
        }
    } else if (!find_rising_floor(whole, saw, &fit)) {
        /* The pace that matters is the recent one. */
        size_t start = HPA_MIN(index_at(whole, HALFWAY), count - 2);
        hpa_fitted_line line = hpa_fit_line(points + start, count - start);
        fit = (hpa_shape_fit){other_shape(whole, saw, late_pace), start, line.slope, line.tau, 0};
    }
    fit.steadiness = fmax(fit.steadiness, 0);
    fit.late_pace = late_pace;
    return fit;
}
