/* The fast path of an interpreted heaptrack file, nearly all of which is "+ KIND" and "- KIND". */
#pragma once

#include "base/stream.h"
#include "model/replay.h"

/* Replays such lines for as long as they are well-formed and in the stream's window. Any other line
 * is left for the caller. Sets `last_record` to the sign of the last one, if there was any. */
void hpa_replay_plain_events(hpa_stream *stream, hpa_replay *replay, char *last_record);
