/* A buffered stream of bytes on its way to a file, to memory or through a compressor. */
#pragma once

#include "base/text.h"

typedef struct hpa_output hpa_output;

/* Takes the pending bytes. `last` is set once, by hpa_output_finish. */
typedef void hpa_consumer(hpa_output *output, hpa_text bytes, bool last);

struct hpa_output {
    hpa_pool *pool;
    hpa_buffer pending;
    hpa_consumer *consume; /* NULL in memory, where everything stays pending */
    void *consumer_state;
};

hpa_output *hpa_output_new(hpa_pool *pool, hpa_consumer *consume, void *state);
hpa_output *hpa_output_to_memory(hpa_pool *pool);

void hpa_output_finish(hpa_output *output);

void hpa_write(hpa_output *output, hpa_text bytes);
void hpa_put(hpa_output *output, const char *string);
void hpa_put_repeated(hpa_output *output, const char *string, size_t times);
void hpa_put_number(hpa_output *output, uint64_t number);
HPA_PRINTF(2) void hpa_print(hpa_output *output, const char *format, ...);
