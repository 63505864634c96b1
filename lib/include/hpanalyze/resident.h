/* Why a process is larger than its heap: the parts of its resident set, and who is to blame. */
#ifndef HPANALYZE_H
#error "Include <hpanalyze/hpanalyze.h>, which includes this file."
#endif

typedef struct hpa_rss_result hpa_rss_result;

/* The numbers are stored in hpz files. */
typedef enum hpa_rss_part {
    HPA_RSS_LIVE,     /* the resident bytes of live blocks */
    HPA_RSS_OVERHEAD, /* the allocator's headers and rounding */
    HPA_RSS_PINNED,   /* free bytes in pages that live blocks keep resident */
    HPA_RSS_FREE,     /* wholly free pages that the allocator has kept */
    HPA_RSS_MAPPED,   /* the program's own anonymous mappings */
    HPA_RSS_STACKS,
    HPA_RSS_FILES, /* code, static data and mapped files */
    HPA_RSS_OTHER,
    HPA_RSS_PARTS
} hpa_rss_part;

/* One process at one moment. */
typedef struct hpa_rss_survey {
    double time;         /* in the profile's "time-unit" */
    bool has_time;       /* a dump has none */
    bool is_at_exit;     /* the program's exit handlers have run */
    bool is_lower_bound; /* the profile has no residency: these are the pages that blocks touch */
    bool is_partial;     /* a filter has left only some stacks, and only the parts with stacks */
    uint64_t total;      /* the sum of the parts */
    uint64_t parts[HPA_RSS_PARTS];
    uint64_t heap;       /* the bytes of all live blocks, resident or not */
    uint64_t untouched;  /* of those, the bytes of large blocks that are not resident */
    uint64_t kernel_rss; /* the kernel's own figure, or 0. It includes `recorder` */
    uint64_t recorder;   /* the recorder's own memory, which is in no part */
    uint32_t process;    /* its id, or 0 */
    const char *program;
    const char *allocator; /* "glibc", "jemalloc", "tcmalloc" or "mimalloc"; NULL if unknown */
} hpa_rss_survey;

typedef struct hpa_rss_part_entry {
    hpa_rss_part part;
    const char *kind; /* such as "pinned" */
    const char *meaning;
    uint64_t value;
} hpa_rss_part_entry;

typedef enum hpa_rss_list {
    HPA_RSS_SITES,    /* who is to blame for the parts live, overhead, pinned and mapped */
    HPA_RSS_HOLES,    /* the sites whose freed blocks left the pinned bytes */
    HPA_RSS_UNTOUCHED /* the sites of large blocks that are not resident */
} hpa_rss_list;

typedef struct hpa_rss_site_entry {
    hpa_site_entry site;
    hpa_rss_part part;
    const char *kind;            /* the name of the part */
    uint64_t pinning;            /* for pinned bytes: the site's own live bytes in those pages */
    const hpa_function *between; /* likewise: the site whose freed blocks lay there, or NULL */
} hpa_rss_site_entry;

/* A thread, a file, or a reason why some memory is "other". */
typedef struct hpa_rss_holder {
    hpa_rss_part part;
    const char *kind, *name;
    uint64_t value;
    uint64_t count; /* how many threads have this name; otherwise 0 */
} hpa_rss_holder;

/* The heap's resident pages in the order of their addresses. */
typedef struct hpa_page_map {
    /* 0 if most of a cell's pages are wholly free. Otherwise how full the others are, from 1 to
     * 255. */
    const uint8_t *cells;
    size_t count;
    uint64_t cell_bytes;
} hpa_page_map;

/* Explains the survey with the widest gap between the RSS and the live heap, or the one nearest to
 * the option "at". A trace or a dump with addresses must have been read with "survey-pages". Fails
 * with HPA_UNSUPPORTED, and says how to record, for a profile without surveys. */
HPA_API hpa_rss_result *hpa_rss_new(const hpa_selection *selection, const hpa_options *options,
                                    hpa_error *error);
HPA_API const hpa_rss_survey *hpa_rss_chosen(const hpa_rss_result *rss);

/* All surveys of the same process, the earliest first. */
HPA_API const hpa_rss_survey *hpa_rss_survey_at(const hpa_rss_result *rss, size_t index);

/* How many other processes were surveyed. The option "where" selects one. */
HPA_API size_t hpa_rss_other_processes(const hpa_rss_result *rss);

/* These lists have the largest entry first. A part that the survey cannot know is left out. */
HPA_API const hpa_rss_part_entry *hpa_rss_at(const hpa_rss_result *rss, size_t index);
HPA_API const hpa_rss_site_entry *hpa_rss_site_at(const hpa_rss_result *rss, hpa_rss_list list,
                                                  size_t index);
HPA_API const hpa_rss_holder *hpa_rss_holder_at(const hpa_rss_result *rss, size_t index);

/* What to do, and what that would gain. */
HPA_API const hpa_finding *hpa_rss_advice_at(const hpa_rss_result *rss, size_t index);

HPA_API const hpa_page_map *hpa_rss_page_map(const hpa_rss_result *rss);
HPA_API void hpa_rss_free(hpa_rss_result *rss);

/* Such as "pinned". NULL for a number that is no part. */
HPA_API const char *hpa_rss_part_name(hpa_rss_part part);
