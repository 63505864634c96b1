#include "base/decoder.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* xz needs a little more than its dictionary. zstd's window has the library's own limit. */
enum { MOST_LAYERS = 4, XZ_MEMORY_BYTES = (1 << 30) + (16 << 20) };

typedef enum {
    STEP_GOING,
    STEP_FINISHED,
    STEP_DAMAGED,
    STEP_NO_MEMORY,
    STEP_PAST_LIMIT
} step_result;

typedef struct decoder decoder;

/* One call of a library: it takes from `input`, and leaves in `room` what it did not fill. */
typedef struct {
    hpa_text input;
    char *output;
    size_t room;
} transfer;

typedef struct {
    const char *name, *magic;
    size_t magic_length;
    bool (*start)(decoder *);
    step_result (*step)(decoder *, transfer *);
    void (*stop)(decoder *);
    const char *limit; /* what STEP_PAST_LIMIT means */
} codec;

struct decoder {
    const codec *codec;
    hpa_stream *upstream;
    bool started;
    union {
        z_stream gzip;
        bz_stream bzip2;
        lzma_stream xz;
        ZSTD_DStream *zstd;
        iconv_t converter;
    };
};

static void account(transfer *io, size_t input_left, size_t room_left)
{
    io->input = hpa_after(io->input, io->input.length - input_left);
    io->room = room_left;
}

static bool start_gzip(decoder *self)
{
    self->gzip = (z_stream){0};
    return inflateInit2(&self->gzip, MAX_WBITS + 16) == Z_OK;
}

static step_result step_gzip(decoder *self, transfer *io)
{
    self->gzip.next_in = (const Bytef *)io->input.data;
    self->gzip.avail_in = (uInt)io->input.length;
    self->gzip.next_out = (Bytef *)io->output;
    self->gzip.avail_out = (uInt)io->room;
    int status = inflate(&self->gzip, Z_NO_FLUSH);
    account(io, self->gzip.avail_in, self->gzip.avail_out);
    if (status == Z_OK || status == Z_BUF_ERROR)
        return STEP_GOING;
    return status == Z_STREAM_END  ? STEP_FINISHED
           : status == Z_MEM_ERROR ? STEP_NO_MEMORY
                                   : STEP_DAMAGED;
}

static void stop_gzip(decoder *self)
{
    inflateEnd(&self->gzip);
}

static bool start_bzip2(decoder *self)
{
    self->bzip2 = (bz_stream){0};
    return BZ2_bzDecompressInit(&self->bzip2, 0, 0) == BZ_OK;
}

static step_result step_bzip2(decoder *self, transfer *io)
{
    self->bzip2.next_in = (char *)io->input.data;
    self->bzip2.avail_in = (unsigned)io->input.length;
    self->bzip2.next_out = io->output;
    self->bzip2.avail_out = (unsigned)io->room;
    int status = BZ2_bzDecompress(&self->bzip2);
    account(io, self->bzip2.avail_in, self->bzip2.avail_out);
    if (status == BZ_OK)
        return STEP_GOING;
    return status == BZ_STREAM_END  ? STEP_FINISHED
           : status == BZ_MEM_ERROR ? STEP_NO_MEMORY
                                    : STEP_DAMAGED;
}

static void stop_bzip2(decoder *self)
{
    BZ2_bzDecompressEnd(&self->bzip2);
}

static bool start_xz(decoder *self)
{
    self->xz = (lzma_stream)LZMA_STREAM_INIT;
    return lzma_stream_decoder(&self->xz, XZ_MEMORY_BYTES, 0) == LZMA_OK;
}

static step_result step_xz(decoder *self, transfer *io)
{
    self->xz.next_in = (const uint8_t *)io->input.data;
    self->xz.avail_in = io->input.length;
    self->xz.next_out = (uint8_t *)io->output;
    self->xz.avail_out = io->room;
    lzma_ret status = lzma_code(&self->xz, LZMA_RUN);
    account(io, self->xz.avail_in, self->xz.avail_out);
    if (status == LZMA_OK || status == LZMA_BUF_ERROR)
        return STEP_GOING;
    if (status == LZMA_MEMLIMIT_ERROR)
        return STEP_PAST_LIMIT;
    return status == LZMA_STREAM_END  ? STEP_FINISHED
           : status == LZMA_MEM_ERROR ? STEP_NO_MEMORY
                                      : STEP_DAMAGED;
}

static void stop_xz(decoder *self)
{
    lzma_end(&self->xz);
}

static bool start_zstd(decoder *self)
{
    self->zstd = ZSTD_createDStream();
    return self->zstd != NULL;
}

static step_result step_zstd(decoder *self, transfer *io)
{
    ZSTD_inBuffer input = {io->input.data, io->input.length, 0};
    ZSTD_outBuffer output = {io->output, io->room, 0};
    size_t status = ZSTD_decompressStream(self->zstd, &output, &input);
    account(io, input.size - input.pos, output.size - output.pos);
    if (!ZSTD_isError(status))
        return status ? STEP_GOING : STEP_FINISHED;
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        return STEP_PAST_LIMIT;
    return ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation ? STEP_NO_MEMORY
                                                                     : STEP_DAMAGED;
}

static void stop_zstd(decoder *self)
{
    ZSTD_freeDStream(self->zstd);
}

static bool start_utf16(decoder *self)
{
    self->converter = iconv_open("UTF-8", "UTF-16");
    return (intptr_t)self->converter != -1;
}

static step_result step_utf16(decoder *self, transfer *io)
{
    if (!io->input.length)
        return STEP_FINISHED;
    char *input = (char *)io->input.data, *output = io->output;
    size_t left = io->input.length, room = io->room;
    bool damaged =
        iconv(self->converter, &input, &left, &output, &room) == (size_t)-1 && errno == EILSEQ;
    account(io, left, room);
    return damaged ? STEP_DAMAGED : STEP_GOING;
}

static void stop_utf16(decoder *self)
{
    iconv_close(self->converter);
}

/* A zstd file may open with one, as pzstd's do. Its first byte is any from 0x50 to 0x5f. */
static const char SKIPPABLE_FRAME[] = "\x50\x2a\x4d\x18";

#define ZSTD_LIMIT                                                                                 \
    "128 MiB for zstd's window; decompress it through a pipe, with zstd -dc --long=31"
#define XZ_LIMIT "1 GiB for xz's dictionary; decompress it through a pipe, with xz -dc"

static const codec CODECS[] = {
    {"gzip", "\x1f\x8b", 2, start_gzip, step_gzip, stop_gzip, NULL},
    {"zstd", "\x28\xb5\x2f\xfd", 4, start_zstd, step_zstd, stop_zstd, ZSTD_LIMIT},
    {"zstd", SKIPPABLE_FRAME, 4, start_zstd, step_zstd, stop_zstd, ZSTD_LIMIT},
    {"xz", "\xfd\x37\x7a\x58\x5a\x00", 6, start_xz, step_xz, stop_xz, XZ_LIMIT},
    {"bzip2", "BZh", 3, start_bzip2, step_bzip2, stop_bzip2, NULL},
    {"UTF-16", "\xff\xfe", 2, start_utf16, step_utf16, stop_utf16, NULL},
    {"UTF-16", "\xfe\xff", 2, start_utf16, step_utf16, stop_utf16, NULL},
};

static void stop_decoder(void *argument)
{
    decoder *self = argument;
    if (self->started)
        self->codec->stop(self);
    self->started = false;
}

/* NULs may follow a stream: xz defines them as padding, and tapes and dd fill blocks with them. */
static hpa_text skip_padding(hpa_stream *stream)
{
    while (hpa_stream_peek(stream, 1).length && !stream->unread.data[0])
        hpa_stream_skip(stream, 1);
    return stream->unread;
}

/* A file may hold several streams, one after another. */
static size_t decode(hpa_stream *stream, char *into, size_t room)
{
    decoder *self = stream->producer_state;
    hpa_stream *upstream = self->upstream;
    room = HPA_MIN(room, INT_MAX);
    for (;;) {
        hpa_text input = hpa_stream_peek(upstream, 1);
        if (!self->started) {
            input = skip_padding(upstream);
            if (!input.length) {
                stream->cut = upstream->cut;
                return 0;
            }
            if (!self->codec->start(self))
                hpa_fail_for_memory(stream->pool);
            self->started = true;
        }
        input.length = HPA_MIN(input.length, INT_MAX);
        transfer io = {input, into, room};
        step_result result = self->codec->step(self, &io);
        size_t taken = input.length - io.input.length, made = room - io.room;
        hpa_stream_skip(upstream, taken);
        if (result == STEP_NO_MEMORY)
            hpa_fail_for_memory(stream->pool);
        if (result == STEP_PAST_LIMIT)
            hpa_fail(stream->pool, HPA_BAD_INPUT, "past the limit of %s", self->codec->limit);
        if (result == STEP_DAMAGED)
            hpa_fail(stream->pool, HPA_BAD_INPUT,
                     "the %s stream is damaged before its byte %" PRIu64, self->codec->name,
                     hpa_stream_offset(upstream));
        if (result == STEP_FINISHED)
            stop_decoder(self);
        hpa_check_limit(stream->pool, stream->limits, HPA_LIMIT_DECOMPRESSED,
                        stream->produced + made);
        if (made)
            return made;
        if (result == STEP_GOING && !taken && !hpa_stream_fill(upstream)) {
            stream->cut = true;
            return 0;
        }
    }
}

static bool has_magic(hpa_text head, const codec *entry)
{
    unsigned free_bits = entry->magic == SKIPPABLE_FRAME ? 0x0f : 0;
    return head.length >= entry->magic_length
           && ((uint8_t)head.data[0] & ~free_bits) == (uint8_t)entry->magic[0]
           && memcmp(head.data + 1, entry->magic + 1, entry->magic_length - 1) == 0;
}

static const codec *codec_of(hpa_stream *stream)
{
    hpa_text head = hpa_stream_peek(stream, 8);
    for (const codec *entry = CODECS; entry < CODECS + HPA_COUNT(CODECS); entry++)
        if (has_magic(head, entry))
            return entry;
    return NULL;
}

hpa_stream *hpa_decoded(hpa_stream *stream)
{
    const codec *found;
    for (int layers = 0; (found = codec_of(stream)); layers++) {
        if (layers == MOST_LAYERS)
            hpa_fail(stream->pool, HPA_BAD_INPUT, "compressed more than %d times over",
                     MOST_LAYERS);
        decoder *self = HPA_NEW(stream->pool, decoder, 1);
        self->codec = found;
        self->upstream = stream;
        stream = hpa_stream_new(stream->pool, stream->limits, decode,
                                hpa_own(stream->pool, self, stop_decoder));
        stream->file_size = self->upstream->file_size;
    }
    hpa_take(&stream->unread, "\xef\xbb\xbf");
    return stream;
}
