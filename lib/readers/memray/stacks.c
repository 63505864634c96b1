#include "readers/memray/stacks.h"

#include "model/labels.h"
#include "readers/memray/line_table.h"

#include <stdio.h>

/* ---- Frames ---- */

static void read_code(hpa_memray_capture *self)
{
    hpa_memray_input *input = &self->input;
    const hpa_profile *profile = input->reader->profile;
    uint64_t id = hpa_memray_varint(input);
    hpa_memray_code code = {.function = hpa_memray_string(input)};
    code.file = hpa_memray_string(input);
    code.first_line = (int32_t)hpa_memray_delta(input, &self->last_first_line);
    uint64_t length = hpa_memray_varint(input);
    hpa_check_limit(self->pool, &profile->limits, HPA_LIMIT_LINE, length);
    hpa_text rest = hpa_stream_peek(input->stream, length);
    if (rest.length < length)
        hpa_memray_run_out(input);
    if (input->is_short)
        return;
    code.line_table = (hpa_text){hpa_copy(self->pool, (hpa_text){rest.data, length}), length};
    hpa_stream_skip(input->stream, length);
    hpa_check_count(profile, self->codes.count + 1);
    if (hpa_map_put(self->pool, &self->code_by_id, id, (uint32_t)self->codes.count)
        != self->codes.count)
        hpa_malformed(input->reader, "code object %" PRIu64 " is defined twice", id);
    HPA_PUSH(self->pool, self->codes, code);
}

hpa_frame_id hpa_memray_frame(hpa_memray_capture *self, const char *function, const char *file,
                              int64_t line)
{
    return hpa_intern_frame(self->input.reader->profile,
                            (hpa_frame){.function = function,
                                        .file = file,
                                        .line = line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0,
                                        .language = HPA_LANGUAGE_PYTHON});
}

hpa_frame_id hpa_memray_frame_at(hpa_memray_capture *self, uint64_t code_id, int64_t offset)
{
    uint32_t index = hpa_map_get(&self->code_by_id, code_id);
    if (index == HPA_NONE)
        hpa_malformed(self->input.reader, "a frame names the unknown code object %" PRIu64,
                      code_id);
    uint64_t key = hpa_pair(index, (uint32_t)offset);
    hpa_frame_id frame = hpa_map_get(&self->frame_by_instruction, key);
    if (frame != HPA_NONE)
        return frame;
    const hpa_memray_code *code = &self->codes.items[index];
    uint32_t line =
        hpa_python_line(self->header.python, code->line_table, code->first_line, offset);
    hpa_check_count(self->input.reader->profile, self->frame_by_instruction.count + 1);
    return hpa_map_put(self->pool, &self->frame_by_instruction, key,
                       hpa_memray_frame(self, code->function, code->file, line));
}

void hpa_number_memray_frame(hpa_memray_capture *self, uint64_t id, hpa_frame_id frame)
{
    hpa_check_count(self->input.reader->profile, self->frame_by_id.count + 1);
    if (hpa_map_put(self->pool, &self->frame_by_id, id, frame) != frame)
        hpa_malformed(self->input.reader, "frame %" PRIu64 " is defined twice", id);
}

hpa_frame_id hpa_numbered_memray_frame(const hpa_memray_capture *self, uint64_t id)
{
    hpa_frame_id frame = hpa_map_get(&self->frame_by_id, id);
    if (frame == HPA_NONE)
        hpa_malformed(self->input.reader, "a stack names the unknown frame %" PRIu64, id);
    return frame;
}

/* ---- Stacks and threads ---- */

void hpa_switch_memray_thread(hpa_memray_capture *self, uint64_t id)
{
    uint32_t index =
        hpa_map_put(self->pool, &self->thread_by_id, id, (uint32_t)self->threads.count);
    if (index == self->threads.count) {
        hpa_check_count(self->input.reader->profile, index + 1);
        HPA_PUSH(self->pool, self->threads, (hpa_memray_thread){.id = id, .record = HPA_NONE});
    }
    self->thread = &self->threads.items[index];
}

static hpa_labels_id thread_labels(hpa_profile *profile, const char *name)
{
    return hpa_intern_labels(profile, &(hpa_label){HPA_LABEL_THREAD, name}, 1);
}

hpa_stack_id hpa_memray_record(hpa_memray_capture *self)
{
    hpa_profile *profile = self->input.reader->profile;
    self->frames_in_stacks += self->stack.count;
    hpa_check_limit(self->pool, &profile->limits, HPA_LIMIT_FRAMES, self->frames_in_stacks);
    if (self->thread->id == self->header.main_thread)
        self->stack.count -= HPA_MIN(self->stack.count, self->header.skipped_frames);
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRIu64, self->thread->id);
    hpa_record record = hpa_record_of(&self->stack);
    record.labels = thread_labels(profile, number);
    hpa_stack_id id = hpa_intern_record(profile, record);
    if (id == self->thread_of_record.count)
        HPA_PUSH(self->pool, self->thread_of_record,
                 (uint32_t)(self->thread - self->threads.items));
    return id;
}

void hpa_label_memray_threads(hpa_memray_capture *self)
{
    hpa_profile *profile = self->input.reader->profile;
    for (size_t id = 0; id < self->thread_of_record.count; id++) {
        const hpa_memray_thread *thread = &self->threads.items[self->thread_of_record.items[id]];
        if (thread->name || thread->id == self->header.main_thread)
            profile->records.items[id].labels =
                thread_labels(profile, thread->name ? thread->name : "MainThread");
    }
}

void hpa_read_memray_shared_record(hpa_memray_capture *self, unsigned type)
{
    hpa_memray_input *input = &self->input;
    if (type == HPA_MEMRAY_THREAD) {
        hpa_switch_memray_thread(self, hpa_memray_fixed(input, 8));
    } else if (type == HPA_MEMRAY_THREAD_NAME) {
        const char *name = hpa_memray_string(input);
        if (hpa_memray_is_whole(input))
            self->thread->name = name;
    } else if (type == HPA_MEMRAY_CODE && self->header.version >= HPA_MEMRAY_CODE_OBJECTS) {
        read_code(self);
    } else if (type == HPA_MEMRAY_NATIVE_NODE) { /* the rest is for native stacks */
        hpa_memray_varint(input);
        hpa_memray_varint(input);
    } else if (type == HPA_MEMRAY_MODULE) {
        hpa_memray_text(input);
        hpa_memray_varint(input);
        hpa_memray_fixed(input, 8);
    } else if (type == HPA_MEMRAY_SEGMENT) {
        hpa_memray_fixed(input, 8);
        hpa_memray_varint(input);
    } else if (type != HPA_MEMRAY_MAPS) {
        hpa_malformed(input->reader, "there is no record of type %u; the file is damaged", type);
    }
}
