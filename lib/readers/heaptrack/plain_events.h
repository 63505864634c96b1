/* The tuned path for the lines "+ ID" and "- ID", which are nearly all of a trace. */
#pragma once

#include "base/parse_ahead.h"
#include "model/replay.h"

hpa_block_parser hpa_parse_plain_events;

/* Replays the runs of such lines that come next, if any. `last_record` becomes '+' or '-'. */
void hpa_replay_plain_events(hpa_parse_ahead *ahead, hpa_replay *replay, char *last_record);
