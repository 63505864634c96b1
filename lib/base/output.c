#include "base/output.h"

enum { FLUSH_BYTES = 128 * 1024 };

hpa_output *hpa_output_new(hpa_pool *pool, hpa_consumer *consume, void *state)
{
    hpa_output *output = HPA_NEW(pool, hpa_output, 1);
    *output = (hpa_output){.pool = pool, .consume = consume, .consumer_state = state};
    return output;
}

hpa_output *hpa_output_to_memory(hpa_pool *pool)
{
    return hpa_output_new(pool, NULL, NULL);
}

static void flush(hpa_output *output, bool last)
{
    if (!output->consume || (!last && output->pending.count < FLUSH_BYTES))
        return;
    output->consume(output, hpa_buffer_text(&output->pending), last);
    output->pending.count = 0;
}

void hpa_output_finish(hpa_output *output)
{
    flush(output, true);
}

void hpa_write(hpa_output *output, hpa_text bytes)
{
    hpa_append(output->pool, &output->pending, bytes);
    flush(output, false);
}

void hpa_put(hpa_output *output, const char *string)
{
    hpa_write(output, hpa_text_of(string));
}

void hpa_put_repeated(hpa_output *output, const char *string, size_t times)
{
    hpa_text piece = hpa_text_of(string);
    size_t length = piece.length, bytes = length * times;
    if (!bytes)
        return;
    HPA_RESERVE(output->pool, output->pending, output->pending.count + bytes);
    char *start = output->pending.items + output->pending.count;
    memcpy(start, piece.data, length);
    for (size_t done = length; done < bytes; done *= 2)
        memcpy(start + done, start, HPA_MIN(done, bytes - done));
    output->pending.count += bytes;
    flush(output, false);
}

void hpa_put_number(hpa_output *output, uint64_t number)
{
    char digits[20], *end = digits + sizeof digits, *start = end;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    hpa_write(output, hpa_between(start, end));
}

void hpa_print(hpa_output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hpa_append_list(output->pool, &output->pending, format, arguments);
    va_end(arguments);
    flush(output, false);
}
