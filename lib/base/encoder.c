#include "base/encoder.h"

#include "base/output_file.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { CHUNK_BYTES = 32 * 1024, ZSTD_LEVEL = 9, GZIP_MEMORY_LEVEL = 8 };

typedef struct {
    hpa_output *into;
    z_stream gzip;
    ZSTD_CStream *zstd;
    char chunk[CHUNK_BYTES];
} encoder;

static void stop_gzip(void *stream)
{
    deflateEnd(stream);
}

static void encode_gzip(hpa_output *output, hpa_text bytes, bool last)
{
    encoder *self = output->consumer_state;
    self->gzip.next_in = (const Bytef *)bytes.data;
    self->gzip.avail_in = (uInt)bytes.length;
    do {
        self->gzip.next_out = (Bytef *)self->chunk;
        self->gzip.avail_out = CHUNK_BYTES;
        deflate(&self->gzip, last ? Z_FINISH : Z_NO_FLUSH);
        hpa_write(self->into, (hpa_text){self->chunk, CHUNK_BYTES - self->gzip.avail_out});
    } while (self->gzip.avail_out == 0);
}

hpa_output *hpa_gzip_into(hpa_output *into)
{
    encoder *self = HPA_NEW(into->pool, encoder, 1);
    self->into = into;
    if (deflateInit2(&self->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16,
                     GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY)
        != Z_OK)
        hpa_fail_for_memory(into->pool);
    hpa_own(into->pool, &self->gzip, stop_gzip);
    return hpa_output_new(into->pool, encode_gzip, self);
}

static void stop_zstd(void *stream)
{
    ZSTD_freeCStream(stream);
}

static void encode_zstd(hpa_output *output, hpa_text bytes, bool last)
{
    encoder *self = output->consumer_state;
    ZSTD_inBuffer input = {bytes.data, bytes.length, 0};
    size_t unflushed;
    do {
        ZSTD_outBuffer chunk = {self->chunk, CHUNK_BYTES, 0};
        unflushed =
            ZSTD_compressStream2(self->zstd, &chunk, &input, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(unflushed))
            hpa_fail_for_memory(output->pool);
        hpa_write(self->into, (hpa_text){self->chunk, chunk.pos});
    } while (last ? unflushed > 0 : input.pos < input.size);
}

hpa_output *hpa_zstd_into(hpa_output *into)
{
    encoder *self = HPA_NEW(into->pool, encoder, 1);
    self->into = into;
    self->zstd = hpa_own(into->pool, ZSTD_createCStream(), stop_zstd);
    ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
    ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1);
    return hpa_output_new(into->pool, encode_zstd, self);
}

static void encode_file(hpa_output *output, hpa_text bytes, bool last)
{
    hpa_output *compressor = output->consumer_state;
    compressor->consume(compressor, bytes, last);
    if (last)
        hpa_output_finish(((encoder *)compressor->consumer_state)->into);
}

hpa_output *hpa_output_to_named_file(hpa_pool *pool, const char *path)
{
    hpa_output *file = hpa_output_to_file(pool, path);
    if (hpa_ends(hpa_text_of(path), ".gz"))
        return hpa_output_new(pool, encode_file, hpa_gzip_into(file));
    if (hpa_ends(hpa_text_of(path), ".zst"))
        return hpa_output_new(pool, encode_file, hpa_zstd_into(file));
    return file;
}
