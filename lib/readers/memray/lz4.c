#include "readers/memray/lz4.h"

#include <lz4frame.h>

typedef struct {
    hpa_stream *compressed;
    LZ4F_dctx *context;
    bool is_finished;
} frame_reader;

static size_t decompress(hpa_stream *stream, char *into, size_t room)
{
    frame_reader *self = stream->producer_state;
    while (!self->is_finished) {
        hpa_text input = hpa_stream_peek(self->compressed, 1);
        size_t made = room, taken = input.length;
        size_t status = LZ4F_decompress(self->context, into, &made, input.data, &taken, NULL);
        if (LZ4F_isError(status))
            hpa_fail(stream->pool, HPA_BAD_INPUT,
                     "the LZ4 stream is damaged after its byte %" PRIu64,
                     hpa_stream_offset(self->compressed));
        hpa_stream_skip(self->compressed, taken);
        hpa_check_limit(stream->pool, stream->limits, HPA_LIMIT_DECOMPRESSED,
                        stream->produced + made);
        stream->cut = status && !made && !taken;
        self->is_finished = !status || stream->cut;
        if (made)
            return made;
    }
    return 0;
}

static void free_context(void *context)
{
    LZ4F_freeDecompressionContext(context);
}

hpa_stream *hpa_lz4_content(hpa_stream *compressed)
{
    frame_reader *self = HPA_NEW(compressed->pool, frame_reader, 1);
    self->compressed = compressed;
    LZ4F_createDecompressionContext(&self->context, LZ4F_VERSION);
    hpa_own(compressed->pool, self->context, free_context);
    return hpa_stream_new(compressed->pool, compressed->limits, decompress, self);
}
