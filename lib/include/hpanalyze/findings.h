/* What stands out in a profile, and which sites keep growing. */
#ifndef HPANALYZE_H
#error "Include <hpanalyze/hpanalyze.h>, which includes this file."
#endif

/* ---- Findings: what an experienced reader would point out ---- */

typedef struct hpa_findings_result hpa_findings_result;

typedef enum hpa_finding_place {
    HPA_SHOWN_BY_COMMAND,  /* in the row of the finding's site, in the output of its command */
    HPA_SHOWN_IN_TREE,     /* `subject` is a function's id, or 0 for the root */
    HPA_SHOWN_IN_SITES,    /* `subject` is a function's id */
    HPA_SHOWN_IN_SIZES,    /* `subject` is a block size */
    HPA_SHOWN_IN_SNAPSHOTS /* `subject` is a snapshot's number */
} hpa_finding_place;

/* Where a reader can check a finding's figure. */
typedef struct hpa_finding_link {
    hpa_finding_place kind;
    uint64_t subject;
    const char *metric; /* NULL for the metric that the findings were asked for */
    const char *title;  /* what the stacks that count have in common, such as "Never read" */
    const bool *rows;   /* private: which stacks those are; NULL if all count */
} hpa_finding_link;

/* What following a finding is predicted to save. */
typedef struct hpa_gain {
    /* "total-blocks", "total-bytes", "peak-bytes", "end-bytes", "rise-bytes" or "overhead-bytes".
     * NULL for a finding about the recording, which saves nothing. */
    const char *metric;
    uint64_t amount;
    double share; /* of that metric's total; findings are ranked by it */
} hpa_gain;

typedef struct hpa_finding {
    const char *code;             /* such as "growing-site"; the manual lists them */
    const char *message;          /* whole sentences, which include the figure */
    bool is_urgent;               /* memory is lost, or grows like a leak */
    const hpa_function *function; /* the site that it is about, or NULL */
    uint32_t symbol;              /* that function's id, or 0 */
    /* The hpanalyze command that shows more, and an option to give it, such as "tree", "focus" and
     * "Cache::". Each may be NULL. */
    const char *command, *option, *option_value;
    hpa_finding_link evidence;
    hpa_gain gain;
} hpa_finding;

/* The findings of the summary: urgent ones first, and then by their gain. The options choose the
 * metric or the moment, as they do for hpa_sites_new. */
HPA_API hpa_findings_result *hpa_findings_new(const hpa_selection *selection,
                                              const hpa_options *options, hpa_error *error);
HPA_API const hpa_finding *hpa_findings_at(const hpa_findings_result *findings, size_t index);
HPA_API void hpa_findings_free(hpa_findings_result *findings);

/* ---- Growth: how each site's live bytes change over a run or a series of dumps ---- */

typedef struct hpa_growth_result hpa_growth_result;

/* What holds for all entries of a result. */
typedef struct hpa_growth_run {
    size_t snapshots;      /* how many were judged; at most 128 */
    const double *times;   /* of each of those, in the profile's unit of time */
    bool skips_exit;       /* later snapshots, in which the program frees its data, are left out */
    bool skips_idle;       /* so are later ones in which it hardly allocates */
    const char *rate_unit; /* such as "bytes/s" */
    const char *rate_per;  /* the time that a `rate_text` refers to, such as "minute" */
    size_t steady_risers;  /* how many sites rise steadily, whether or not they are listed */
    uint64_t noise;        /* sampling hides a rise of fewer bytes; 0 for an exact profile */
} hpa_growth_run;

/* If only some stacks of a site rise steadily, then the figures are of those stacks, and
 * `whole_sizes` is set. The entry that sums the smaller sites has nothing but `site`. */
typedef struct hpa_growth_entry {
    /* Its value is the last size. Its cause is of the stacks that rose most or, if the site does
     * not rise, of its largest ones. */
    hpa_site_entry site;
    bool has_blocks; /* whether `site.blocks` is known */
    /* "growing" or "sawtooth", which rise steadily; or "slowing", "uneven", "step", "levelled" or
     * "burst". */
    const char *shape;
    bool rises_steadily;
    double rate;           /* in the run's `rate_unit` */
    const char *rate_text; /* for people, such as "85.1 KiB" */
    double steadiness;     /* from 0 to 1 */
    size_t since, until;   /* the indexes of the snapshots between which the rate holds */
    uint64_t rise;         /* what the rate has added in that time; 0 if the rise has ended */
    uint64_t first, highest;
    const uint64_t *sizes, *whole_sizes; /* one for each snapshot */
    const hpa_function *under;           /* the caller that sets the rising stacks apart, or NULL */
    bool has_step; /* it rises steadily, but most of what it gained came in a jump */
} hpa_growth_entry;

/* The steady risers, steepest first, and then the other sites that ever hold 0.5% of the peak:
 * twelve in all, unless "top" or "threshold" is set. The sum of the others comes last. Fails with
 * HPA_UNSUPPORTED, and says how to record, if there are fewer than four detailed snapshots. */
HPA_API hpa_growth_result *hpa_growth_new(const hpa_selection *selection,
                                          const hpa_options *options, hpa_error *error);
HPA_API const hpa_growth_run *hpa_growth_run_of(const hpa_growth_result *growth);
HPA_API const hpa_growth_entry *hpa_growth_at(const hpa_growth_result *growth, size_t index);

/* The findings about these sites. One that is urgent looks like a leak. */
HPA_API const hpa_finding *hpa_growth_finding_at(const hpa_growth_result *growth, size_t index);
HPA_API void hpa_growth_free(hpa_growth_result *growth);
