#include "browse/keys.h"

#include "base/file_tree.h"
#include "base/unicode.h"
#include "browse/filters.h"
#include "browse/frame.h"
#include "browse/pages.h"
#include "browse/sharing.h"

#include <unistd.h>

static void say(browser *self, const char *message)
{
    self->message.count = 0;
    if (message)
        hpa_append_string(self->pool, &self->message, message);
}

/* ---- Pages ---- */

static void open_page(browser *self, const page_kind *kind, const char *subject)
{
    page *opened = new_page(self->pool, kind, subject);
    unbuild_page(self->page);
    opened->below = self->page;
    self->page = opened;
}

static void close_page(browser *self)
{
    page *closed = self->page;
    if (!closed->below)
        return;
    self->page = closed->below;
    hpa_pool_free(closed->lasting);
}

static void go_to_tab(browser *self, size_t tab)
{
    while (self->page->below)
        close_page(self);
    unbuild_page(self->page);
    self->tab = tab % self->tabs.count;
    self->page = self->tabs.items[self->tab];
}

static void open_function(browser *self)
{
    hpa_symbol_id symbol = symbol_at_cursor(self->page);
    const char *key = self->step->input.selection->symbols.items[symbol].key;
    if (symbol && !(self->page->kind == &function_page && hpa_same(self->page->subject, key)))
        open_page(self, &function_page, key);
}

/* The list of keys and a command line lie over the page that they are about. */
static bool is_overlay(const page *shown)
{
    return !shown->kind->command;
}

/* ---- Steps ---- */

static void take_step(browser *self, step_change change)
{
    if (hpa_same(change.added.name, "between") || change.file != self->step->file)
        announce(self, "Working…");
    step *next = next_step(self->step, change);
    unbuild_page(self->page);
    self->step = next;
}

static void undo(hpa_pool *pool, browser *self, bool is_all)
{
    if (!self->step->previous)
        hpa_fail(pool, HPA_UNSUPPORTED, "There is nothing to undo.");
    unbuild_page(self->page);
    do
        self->step = undo_step(self->step);
    while (is_all && self->step->previous);
}

static void apply_filter(hpa_pool *pool, browser *self, const char *option, bool is_of_library)
{
    take_step(self, (is_of_library ? filter_on_library : filter_on_function)(
                        pool, self->step, option, symbol_at_cursor(self->page)));
    /* The page of a function that is now gone would have nothing to show. */
    while (self->page->kind == &function_page && !symbol_with_key(self->step, self->page->subject))
        close_page(self);
}

static void change_metric(hpa_pool *pool, browser *self, step_change change)
{
    take_step(self, change);
    say(self, metric_note(pool, self->step));
}

/* The times of one file mean nothing in another. */
static void change_file(hpa_pool *pool, browser *self, bool goes_back)
{
    size_t count = self->step->subject->files.count;
    if (count == 1)
        hpa_fail(pool, HPA_UNSUPPORTED, "There is no other file.");
    take_step(self,
              (step_change){.dropped = "between|snapshot|at",
                            .file = (self->step->file + (goes_back ? count - 1 : 1)) % count});
}

/* ---- Prompts ---- */

static void ask(browser *self, prompt_kind prompt, const char *answer)
{
    self->prompt = prompt;
    self->typed.count = 0;
    hpa_append_string(self->pool, &self->typed, answer);
}

static void save_report(hpa_pool *pool, browser *self)
{
    const char *path = hpa_copy(pool, hpa_buffer_text(&self->typed));
    announce(self, "Writing…");
    write_report(pool, self->step, path);
    say(self, hpa_format(pool, "Wrote %s.", path));
}

static void accept_report_name(hpa_pool *pool, browser *self)
{
    const char *path = hpa_buffer_string(self->pool, &self->typed);
    if (access(hpa_is_directory(path) ? hpa_format(pool, "%s/index.html", path) : path, F_OK) == 0)
        self->prompt = ASKS_TO_REPLACE;
    else if (*path)
        save_report(pool, self);
}

static void edit_answer(browser *self, int key)
{
    hpa_buffer *typed = &self->typed;
    if (key == CONTROL('u'))
        typed->count = 0;
    else if (key == PRESSED_BACKSPACE)
        /* The later bytes of a character start with the bits 10. */
        while (typed->count && (typed->items[--typed->count] & 0xc0) == 0x80)
            continue;
    else if (key >= ' ' && key < PRESSED_UP)
        HPA_PUSH(self->pool, *typed, (char)key);
}

/* The list follows what is typed, and the cursor can move in it meanwhile. */
static void type_search(browser *self, int key)
{
    if (key == PRESSED_ESCAPE || (key == PRESSED_BACKSPACE && !self->typed.count)) {
        self->prompt = NO_PROMPT;
        close_page(self);
    } else if (key == PRESSED_ENTER) {
        self->prompt = NO_PROMPT;
        open_function(self);
    } else if (!move_in_sheet(self->page->sheet, key)) {
        edit_answer(self, key);
        close_page(self);
        open_page(self, &search_page, hpa_buffer_string(self->pool, &self->typed));
    }
}

static void answer_prompt(hpa_pool *pool, browser *self, int key)
{
    if (self->prompt == ASKS_FOR_SEARCH) {
        type_search(self, key);
    } else if (self->prompt == ASKS_TO_REPLACE) {
        self->prompt = NO_PROMPT;
        if (key == 'y')
            save_report(pool, self);
    } else if (key == PRESSED_ENTER || key == PRESSED_ESCAPE) {
        self->prompt = NO_PROMPT;
        if (key == PRESSED_ENTER)
            accept_report_name(pool, self);
    } else {
        edit_answer(self, key);
    }
}

static void print_command(hpa_pool *pool, browser *self)
{
    const char *line = hpa_copy(self->pool, hpa_text_of(command_line_of(pool, self->page)));
    if (!self->farewell.count || !hpa_same(HPA_LAST(self->farewell), line))
        HPA_PUSH(self->pool, self->farewell, line);
    open_page(self, &command_line_page, line);
}

/* ---- Keys ---- */

static int with_vi_keys(int key)
{
    static const int KEYS[][2] = {{'k', PRESSED_UP},
                                  {'j', PRESSED_DOWN},
                                  {'h', PRESSED_LEFT},
                                  {'l', PRESSED_RIGHT},
                                  {'g', PRESSED_HOME},
                                  {'G', PRESSED_END},
                                  {CONTROL('b'), PRESSED_PAGE_UP},
                                  {CONTROL('u'), PRESSED_PAGE_UP},
                                  {CONTROL('f'), PRESSED_PAGE_DOWN},
                                  {CONTROL('d'), PRESSED_PAGE_DOWN}};
    for (size_t i = 0; i < HPA_COUNT(KEYS); i++)
        if (KEYS[i][0] == key)
            return KEYS[i][1];
    return key;
}

static bool select_by_key(hpa_pool *pool, browser *self, int key)
{
    static const struct {
        int key;
        bool is_of_library;
        const char *option;
    } FILTERS[] = {{'f', false, "focus"},   {'F', true, "focus"},   {'x', false, "hide"},
                   {'X', true, "hide"},     {'i', false, "ignore"}, {'I', true, "ignore"},
                   {'a', false, "alloc-fn"}};
    for (size_t i = 0; i < HPA_COUNT(FILTERS); i++) {
        if (FILTERS[i].key == key) {
            apply_filter(pool, self, FILTERS[i].option, FILTERS[i].is_of_library);
            return true;
        }
    }
    if (key == 'm' || key == 'M')
        change_metric(pool, self, other_metric(pool, self->step, key == 'M'));
    else if (key == 'c')
        change_metric(pool, self, other_unit(pool, self->step));
    else if (key == '<' || key == '>')
        change_file(pool, self, key == '<');
    else if (key == 'u' || key == 'U')
        undo(pool, self, key == 'U');
    else
        return false;
    return true;
}

static void navigate(hpa_pool *pool, browser *self, int key)
{
    switch (key) {
    case PRESSED_ENTER:
    case PRESSED_RIGHT:
        open_function(self);
        break;
    case PRESSED_BACKSPACE:
    case PRESSED_ESCAPE:
    case PRESSED_LEFT:
        close_page(self);
        break;
    case 's':
        open_function(self);
        prepare_page(self);
        if (self->page->kind == &function_page)
            say(self, press_on_page(self->page, key).message);
        break;
    case '\t':
    case PRESSED_BACK_TAB:
        go_to_tab(self, self->tab + (key == '\t' ? 1 : self->tabs.count - 1));
        break;
    case '/':
        ask(self, ASKS_FOR_SEARCH, "");
        open_page(self, &search_page, "");
        break;
    case 'p':
        print_command(pool, self);
        break;
    case 'w':
        ask(self, ASKS_FOR_REPORT, unused_report_name(pool));
        break;
    case '?':
        open_page(self, &help_page, NULL);
        break;
    case 'q':
        self->is_done = true;
        break;
    default:
        if (key >= '1' && key < '1' + (int)self->tabs.count)
            go_to_tab(self, (size_t)(key - '1'));
        break;
    }
}

typedef struct {
    browser *self;
    int key;
} key_task;

static void act_on_key(hpa_pool *pool, void *argument)
{
    browser *self = ((key_task *)argument)->self;
    int key = ((key_task *)argument)->key;
    prepare_page(self);
    if (self->prompt) {
        answer_prompt(pool, self, key);
        return;
    }
    key = with_vi_keys(key);
    if (is_overlay(self->page)) {
        if (move_in_sheet(self->page->sheet, key))
            return;
        /* Any other key closes it, and a letter then does its work on the page below. */
        close_page(self);
        if (key == '?' || key == PRESSED_ESCAPE || key >= PRESSED_LEFT)
            return;
        prepare_page(self);
    }
    page_answer answer = press_on_page(self->page, key);
    say(self, answer.message);
    if (answer.kind == NEEDS_STEP)
        take_step(self, answer.change);
    else if (answer.kind == KEY_UNUSED && !select_by_key(pool, self, key))
        navigate(pool, self, key);
}

void handle_key(browser *self, int key)
{
    if (key == WAS_CLOSED)
        self->is_done = true;
    if (key == WAS_CLOSED || key == WAS_RESIZED)
        return;
    say(self, NULL);
    hpa_pool *scratch = hpa_pool_new(self->pool);
    self->is_refusal = !hpa_attempt(scratch, act_on_key, &(key_task){self, key});
    if (self->is_refusal)
        say(self, hpa_failure(scratch)->message);
    hpa_pool_free(scratch);
}
