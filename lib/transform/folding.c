#include "transform/folding.h"

#include "model/managed.h"
#include "model/mapping.h"
#include "transform/go_name.h"
#include "transform/rules.h"

/* One stack while its frames are being folded. No frame from `limit` on may be. */
typedef struct {
    const hpa_folding *folding;
    const hpa_record *stack;
    uint32_t limit;
} walk;

static hpa_frame_flags flags_at(const walk *self, uint32_t level)
{
    return self->folding->flags[self->stack->frames[level]];
}

static const hpa_frame *frame_at(const walk *self, uint32_t level)
{
    return &self->folding->profile->frames.items[self->stack->frames[level]];
}

static bool is_plumbing(const walk *self, uint32_t level)
{
    return hpa_is_plumbing(self->folding->traits, self->stack, level);
}

/* Whether the stack has nothing of the program from `level` on. */
static bool ends_at(const walk *self, uint32_t level)
{
    return level == self->stack->depth || (flags_at(self, level) & HPA_IS_RUNTIME);
}

uint32_t hpa_count_named_allocators(const hpa_folding *folding, const hpa_record *stack,
                                    hpa_frame_flags flags)
{
    uint32_t count = flags & HPA_IS_NAMED_ALLOCATOR ? stack->depth : 0;
    while (count
           && (folding->flags[stack->frames[count - 1]] & (HPA_IS_NAMED_ALLOCATOR | HPA_IS_KEPT))
                  != HPA_IS_NAMED_ALLOCATOR)
        count--;
    return count;
}

/* The level of a wrapper whose helpers begin at `level`, or else `level`. */
static uint32_t skip_helpers(const walk *self, uint32_t level)
{
    uint32_t end = HPA_MIN(self->limit + 1, self->stack->depth);
    for (uint32_t at = level + 1, helpers = 1; at < end && helpers <= HPA_DEEPEST_HELPER; at++) {
        if (flags_at(self, at) & HPA_IS_WRAPPER_WITH_HELPERS)
            return at;
        helpers += !is_plumbing(self, at);
    }
    return level;
}

/* Valgrind gives no module for a frame with a source line. Such a frame has debug information,
 * which the module of a frame without a name lacks. */
static bool may_share_module(const hpa_frame *nameless, const hpa_frame *caller)
{
    return !nameless->module
           || (caller->module ? hpa_same(caller->module, nameless->module) : !caller->line);
}

/* The level of the first named caller that is the program's own, if that is in the same module.
 * Otherwise `level`: a library that calls back into a stripped program is not to blame for it. */
static uint32_t skip_nameless(const walk *self, uint32_t level)
{
    for (uint32_t at = level + 1; !ends_at(self, at); at++) {
        if (frame_at(self, at)->kind != HPA_FRAME_CODE)
            break;
        if (at == self->limit)
            return at;
        if (!(flags_at(self, at) & (HPA_IS_NAMELESS | HPA_IS_HIDDEN)) && !is_plumbing(self, at))
            return may_share_module(frame_at(self, level), frame_at(self, at)) ? at : level;
    }
    return level;
}

/* In a goroutine of the library's own, the site is the innermost function of the package that
 * started it: runtime.malg, or http.newBufioReader. */
static uint32_t go_library_site(const walk *self)
{
    uint32_t outermost = self->stack->depth - 1;
    while (outermost && (flags_at(self, outermost) & HPA_IS_RUNTIME))
        outermost--;
    if (!(flags_at(self, outermost) & HPA_IS_GO_LIBRARY))
        return self->stack->depth;
    hpa_text package = hpa_go_package(frame_at(self, outermost)->function);
    uint32_t level = 0;
    while (!frame_at(self, level)->function
           || strncmp(frame_at(self, level)->function, package.data, package.length + 1) != 0)
        level++;
    return level;
}

/* Where a managed runtime allocates for itself, its innermost function with a source file is the
 * site. The code that loads modules says nothing, so its caller is taken, or else its outermost
 * function. Returns `level` for a stack of native code. */
static uint32_t managed_runtime_site(const walk *self, uint32_t named, uint32_t level)
{
    uint32_t site = level;
    for (uint32_t at = named; at < level; at++) {
        if (!hpa_is_managed(frame_at(self, at)) || (flags_at(self, at) & HPA_IS_HIDDEN)
            || (!frame_at(self, at)->file && (at + 1 < level || site < level)))
            continue;
        site = at;
        hpa_library_role role = hpa_role_in_library(self->folding->traits, self->stack->frames[at]);
        if (!hpa_same(role.name, HPA_IMPORT_ROLE))
            break;
    }
    return site;
}

/* Without debug information, the body of a thread may be known only by the library template that it
 * was inlined into, such as std::thread::_State_impl::_M_run. That is the outermost function which
 * lies in the program's own module. Returns `level` if there is none. */
static uint32_t inlined_thread_site(const walk *self, uint32_t named, uint32_t level)
{
    uint32_t entry = named;
    while (!ends_at(self, entry))
        entry++;
    if (entry == self->stack->depth
        || !hpa_matches_any(HPA_THREAD_ENTRY_NAMES, frame_at(self, entry)->function))
        return level;
    for (uint32_t at = entry; at-- > named;) {
        const hpa_frame *frame = frame_at(self, at);
        if (frame->function && frame->module && !frame->file
            && !(flags_at(self, at) & (HPA_IS_HIDDEN | HPA_IS_ALLOCATOR | HPA_IS_NAMELESS))
            && !hpa_is_in_runtime_library(self->folding->traits, frame))
            return at;
    }
    return level;
}

uint32_t hpa_count_folded(const hpa_folding *folding, const hpa_record *stack,
                          hpa_frame_flags flags)
{
    walk self = {folding, stack, stack->depth};
    uint32_t named = hpa_count_named_allocators(folding, stack, flags), level = named;
    if (flags & HPA_IS_KEPT)
        for (self.limit = named; self.limit < stack->depth; self.limit++)
            if (flags_at(&self, self.limit) & HPA_IS_KEPT)
                break;
    if (flags & HPA_IS_ALLOCATOR) {
        uint32_t end = HPA_MIN(self.limit + 1, stack->depth);
        while (end > named && !(flags_at(&self, end - 1) & HPA_IS_ALLOCATOR))
            end--;
        level = end > named ? end - 1 : named;
    }
    uint32_t last_wrapper = HPA_NONE;
    while (level < self.limit) {
        hpa_frame_flags own = flags_at(&self, level);
        uint32_t next = level + 1;
        if ((own & (HPA_IS_WRAPPER | HPA_IS_HIDDEN)) == HPA_IS_WRAPPER) {
            last_wrapper = level;
        } else if (!(own & HPA_IS_HIDDEN) && !is_plumbing(&self, level)) {
            next = flags & HPA_IS_WRAPPER_WITH_HELPERS ? skip_helpers(&self, level) : level;
            if (next == level && (own & HPA_IS_NAMELESS))
                next = skip_nameless(&self, level);
        }
        if (next == level)
            break;
        level = next;
    }
    if (!ends_at(&self, level))
        return level;
    /* Where the wrapper's caller was not recorded, the wrapper says more than no name at all. */
    if (last_wrapper != HPA_NONE)
        return last_wrapper;
    if (level == stack->depth && (flags & HPA_IS_GO_LIBRARY))
        return HPA_MAX(go_library_site(&self), named);
    uint32_t site = managed_runtime_site(&self, named, level);
    return site == level ? inlined_thread_site(&self, named, level) : site;
}

/* ---- "Through" ---- */

/* Addresses that cannot be looked up later would only split one module's share. */
static const char *nameless_text(hpa_pool *pool, hpa_traits *traits, const hpa_frame *frame)
{
    if (frame->function || !frame->module || hpa_has_module_offset(frame))
        return hpa_shown_name(pool, traits, frame);
    return hpa_format(pool, "??? (%s)", hpa_base_name(frame->module));
}

/* "std::string in list". */
static const char *inside(hpa_pool *pool, const char *inner, const char *container)
{
    hpa_text plain = hpa_text_of(container);
    hpa_take(&plain, "std::");
    return hpa_format(pool, "%s in %s", inner, plain.data);
}

const char *hpa_through_text(hpa_pool *pool, const hpa_folding *folding, const hpa_record *stack,
                             uint32_t folded)
{
    walk self = {folding, stack, folded};
    const hpa_frame *wrapper = NULL, *nameless = NULL;
    const char *innermost = NULL, *outermost = NULL, *function = NULL;
    for (uint32_t level = 0; level < folded; level++) {
        hpa_frame_flags flags = flags_at(&self, level);
        if (flags & (HPA_IS_NAMED_ALLOCATOR | HPA_IS_WRAPPER)) {
            wrapper = frame_at(&self, level);
            nameless = NULL;
            innermost = outermost = NULL;
        } else if (is_plumbing(&self, level)) {
            hpa_library_role role = hpa_role_in_library(folding->traits, stack->frames[level]);
            if (role.is_container)
                outermost = role.name;
            else if (role.name || (flags & HPA_IS_ALLOCATOR))
                function = role.name;
            innermost = innermost ? innermost : outermost;
            nameless = flags & HPA_IS_ALLOCATOR ? NULL : nameless;
        } else if (!nameless && (flags & (HPA_IS_NAMELESS | HPA_IS_HIDDEN)) == HPA_IS_NAMELESS) {
            nameless = frame_at(&self, level);
        }
    }
    const char *around = nameless ? nameless_text(pool, folding->traits, nameless) : outermost;
    if (wrapper) {
        const char *name = nameless_text(pool, folding->traits, wrapper);
        return around ? inside(pool, name, around) : name;
    }
    if (nameless)
        return around;
    if (!outermost)
        return function;
    bool holds_strings = hpa_matches_any("std::string|QString", innermost) && innermost != outermost
                         && !hpa_matches_any("*tring*", outermost);
    return holds_strings ? inside(pool, innermost, outermost) : outermost;
}
