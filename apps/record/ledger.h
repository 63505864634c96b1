/* Turns the recorder's events about memory into one profile: that of a run, or of one process. */
#pragma once

#include "model/trace.h"
#include "readers/reader.h"
#include "record/code_names.h"
#include "record/resident_pages.h"

/* The format, the profiler and the recorder in our own profiles. */
#define OWN_RECORDER_NAME "hpanalyze"

typedef struct ledger ledger;

/* One image's part of a ledger. */
typedef struct account account;

/* `now`, like every time here, is in milliseconds from the start of the run. */
ledger *ledger_new(hpa_pool *pool, const code_names *names, const hpa_read_options *options,
                   uint64_t sample_period, uint64_t now);

/* `parent` is the account of the image that this one was forked from, or NULL. A child's account
 * is opened at the moment of the fork, and started when the child reports. */
account *open_account(ledger *self, const account *parent, const char *program);
void start_account(account *self, uint32_t pid);

/* The image has exited or called exec. Its own blocks stay live until its account is closed. */
void note_image_gone(account *self);

/* For an event of the heap, of a mapping, or of a site. Returns false if it makes no sense. */
bool enter_event(account *self, const ring_event *event);

hpa_process_usage usage_of(const account *self);

/* The image's memory stops being live. This frees the account. */
void close_account(account *self);

/* The events so far happened by `now`. */
void advance_ledger(ledger *self, uint64_t now);

/* The resident set at the latest time. */
void enter_rss(ledger *self, uint64_t bytes);

/* What the collector knows of an image when its pages are read. */
typedef struct {
    bool is_at_exit;
    bool has_inherited_blocks; /* which are in its parent's account */
} survey_occasion;

/* Surveys the image's resident set at the latest time. */
void enter_survey(account *self, const resident_pages *pages, survey_occasion occasion);

/* Valid until any account of the ledger is opened or closed. */
const hpa_live_blocks *live_blocks_of(const account *self);

/* Whether the program is still running, so that its live blocks are in use and not unfreed. */
void note_running(ledger *self, bool is_running);

/* The profile up to the latest time, with bare addresses in its frames. It belongs to `pool`. The
 * ledger can go on afterwards, unless `is_final`; only a final profile has the single events. */
hpa_profile *profile_of_ledger(hpa_pool *pool, ledger *self, bool is_final);
