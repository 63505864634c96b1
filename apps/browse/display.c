#include "browse/display.h"

#include "base/unicode.h"
#include "browse/ncurses_library.h"
#include "browse/signal_guard.h"
#include "job/progress_line.h"
#include "render/terminal.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <utf8proc.h>
#include <wchar.h>

struct display {
    const ncurses_library *curses;
    FILE *keyboard;
    SCREEN *screen;
    WINDOW *window;
    sigset_t usual_signals; /* those that were blocked at the start, and are while we wait */
    /* Only curses sees the user's locale. Patterns must match as in every other command, so the
     * rest of the program stays in this one. */
    locale_t c_locale;
    bool is_unicode, has_fills;
    attr_t attributes[STYLES];
    short pairs[STYLES];
};

/* ---- Taking the terminal over, and giving it back ---- */

static void note_restoring_codes(const display *self)
{
    static const char *const CAPABILITIES[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < HPA_COUNT(CAPABILITIES); i++) {
        hpa_text code = hpa_text_of(self->curses->tigetstr(CAPABILITIES[i]));
        const char *delay = hpa_find(code, "$<");
        add_restoring_code(delay ? hpa_between(code.data, delay) : code);
    }
}

static void close_display(void *argument)
{
    display *self = argument;
    uselocale(LC_GLOBAL_LOCALE);
    if (self->screen) {
        self->curses->endwin();
        self->curses->delscreen(self->screen);
        sigprocmask(SIG_SETMASK, &self->usual_signals, NULL);
    }
    (void)setlocale(LC_CTYPE, "C");
    if (self->c_locale)
        freelocale(self->c_locale);
    if (self->keyboard && self->keyboard != stdin)
        (void)fclose(self->keyboard);
}

void require_terminal(hpa_pool *pool, const char *advice)
{
    const char *kind = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || !kind || !*kind || hpa_same(kind, "dumb"))
        hpa_fail(pool, HPA_UNSUPPORTED, "browsing needs a terminal%s; %s",
                 isatty(STDOUT_FILENO) ? " that TERM names and that can move its cursor" : "",
                 advice);
    load_ncurses(pool);
}

static void choose_styles(display *self, bool is_coloured)
{
    enum { DEFAULT = -1, RICH_PALETTE = 256, INK = 16 };
    static const struct {
        attr_t attributes;
        short colour;
    } LOOKS[STYLE_FLAME] = {
        [STYLE_PLAIN] = {A_NORMAL, DEFAULT},    [STYLE_STRONG] = {A_BOLD, DEFAULT},
        [STYLE_FAINT] = {A_DIM, DEFAULT},       [STYLE_BAD] = {A_BOLD, COLOR_RED},
        [STYLE_GOOD] = {A_NORMAL, COLOR_GREEN}, [STYLE_ACCENT] = {A_BOLD, COLOR_CYAN},
        [STYLE_MARK] = {A_BOLD, COLOR_YELLOW},  [STYLE_CURSOR] = {A_REVERSE, DEFAULT},
        [STYLE_TAB] = {A_REVERSE, COLOR_CYAN}};
    static const short FILLS[FLAME_STYLES] = {248, 209, 215, 221, 173, 179, 216};
    is_coloured = is_coloured && self->curses->has_colors() && self->curses->start_color() == OK
                  && self->curses->use_default_colors() == OK;
    self->has_fills = is_coloured && *self->curses->COLORS >= RICH_PALETTE;
    for (int look = 0; look < STYLES; look++) {
        bool is_fill = look >= STYLE_FLAME;
        self->attributes[look] = is_fill ? A_NORMAL : LOOKS[look].attributes;
        if (is_fill ? !self->has_fills : !is_coloured || LOOKS[look].colour == DEFAULT)
            continue;
        self->pairs[look] = (short)look;
        if (is_fill)
            self->curses->init_pair((short)look, INK, FILLS[look - STYLE_FLAME]);
        else
            self->curses->init_pair((short)look, LOOKS[look].colour, DEFAULT);
    }
}

display *open_display(hpa_pool *pool, const console *settings)
{
    enum { ESCAPE_DELAY_MS = 25 };
    stop_clock();
    clear_progress();
    display *self = HPA_NEW(pool, display, 1);
    self->curses = load_ncurses(pool);
    guard_terminal(pool);
    hpa_own(pool, self, close_display);
    /* The profile may have come through standard input. */
    self->keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!self->keyboard)
        hpa_fail(pool, HPA_UNSUPPORTED, "cannot read keys from /dev/tty: %s", strerror(errno));
    self->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!self->c_locale)
        hpa_fail_for_memory(pool);
    (void)setlocale(LC_CTYPE, "");
    self->is_unicode = hpa_same(nl_langinfo(CODESET), "UTF-8");
    /* With LINES and COLUMNS, the size would no longer follow the window. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    self->screen = self->curses->newterm(NULL, stdout, self->keyboard);
    if (!self->screen)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this machine has no description of the terminal '%s'; try TERM=xterm-256color",
                 getenv("TERM"));
    self->window = *self->curses->stdscr;
    note_restoring_codes(self);
    /* Curses would miss a resize that comes just before it starts to wait, so we do the waiting. */
    self->curses->nodelay(self->window, TRUE);
    sigset_t resize;
    sigemptyset(&resize);
    sigaddset(&resize, SIGWINCH);
    sigprocmask(SIG_BLOCK, &resize, &self->usual_signals);
    self->curses->cbreak();
    self->curses->noecho();
    self->curses->nonl();
    self->curses->keypad(self->window, TRUE);
    self->curses->set_escdelay(ESCAPE_DELAY_MS);
    choose_styles(self, wants_colour(settings));
    uselocale(self->c_locale);
    return self;
}

size_t display_rows(const display *self)
{
    return (size_t)self->curses->getmaxy(self->window);
}

size_t display_columns(const display *self)
{
    return (size_t)self->curses->getmaxx(self->window);
}

bool has_fills(const display *self)
{
    return self->has_fills;
}

/* ---- Drawing ---- */

void clear_display(const display *self)
{
    self->curses->werase(self->window);
}

/* What stands in for a character that the terminal cannot show. */
static wchar_t substitute(wchar_t character)
{
    static const wchar_t OURS[] = L"─━│├└┬┤▼▲▸▾←→↑↓•·…×±µ›▁▂▃▄▅▆▇█▏▎▍▌▋▊▉░▒▓";
    static const char ASCII[] = "-=||`+|v^+-<>^v*|~x~u>__..::##||||###.:%";
    _Static_assert(HPA_COUNT(OURS) == HPA_COUNT(ASCII), "each character has its substitute");
    const wchar_t *found = character ? wcschr(OURS, character) : NULL;
    return found ? (wchar_t)ASCII[found - OURS] : L'?';
}

size_t put_text(const display *self, spot at, style look, hpa_text text)
{
    if (at.row >= display_rows(self) || at.column >= display_columns(self))
        return at.column;
    uselocale(LC_GLOBAL_LOCALE);
    self->curses->wattr_set(self->window, self->attributes[look], self->pairs[look], NULL);
    self->curses->wmove(self->window, (int)at.row, (int)at.column);
    while (text.length) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length =
            utf8proc_iterate((const uint8_t *)text.data, (utf8proc_ssize_t)text.length, &code);
        hpa_text bytes = {text.data, length > 0 ? (size_t)length : 1};
        text = hpa_after(text, bytes.length);
        size_t width = hpa_columns(bytes);
        if (at.column + width > display_columns(self))
            break;
        /* Our layout holds only if the C library agrees on the width, and it gives a control
         * character none. */
        wchar_t character = length > 0 ? (wchar_t)code : 0;
        bool is_known =
            character && (self->is_unicode || character <= '~') && wcwidth(character) == (int)width;
        character = is_known ? character : substitute(character);
        for (size_t i = 0; i < (is_known ? 1 : width); i++)
            self->curses->waddnwstr(self->window, &character, 1);
        at.column += width;
    }
    uselocale(self->c_locale);
    return at.column;
}

size_t put_string(const display *self, spot at, style look, const char *string)
{
    return put_text(self, at, look, hpa_text_of(string));
}

void put_repeated(const display *self, spot at, style look, const char *character, size_t times)
{
    for (size_t i = 0; i < times; i++)
        at.column = put_string(self, at, look, character);
}

void put_toned_line(const display *self, size_t row, hpa_text line)
{
    hpa_tone tone = HPA_PLAIN;
    for (spot at = {row, 0}; line.length;) {
        hpa_text piece = hpa_take_toned(&line, &tone);
        at.column = put_text(self, at, (style)tone, piece);
    }
}

void restyle(const display *self, spot at, style look, size_t columns)
{
    if (columns)
        self->curses->mvwchgat(self->window, (int)at.row, (int)at.column, (int)columns,
                               self->attributes[look], self->pairs[look], NULL);
}

bool is_blank_at(const display *self, spot at)
{
    wchar_t characters[2] = {0};
    self->curses->mvwinnwstr(self->window, (int)at.row, (int)at.column, characters, 1);
    return characters[0] == L' ';
}

void show_display(const display *self, const spot *caret)
{
    uselocale(LC_GLOBAL_LOCALE);
    self->curses->curs_set(caret != NULL);
    self->curses->wmove(self->window, caret ? (int)caret->row : 0, caret ? (int)caret->column : 0);
    self->curses->wrefresh(self->window);
    uselocale(self->c_locale);
}

/* ---- Keys ---- */

int wait_for_key(const display *self, int patience)
{
    static const int KEYS[][2] = {{KEY_UP, PRESSED_UP},         {KEY_DOWN, PRESSED_DOWN},
                                  {KEY_LEFT, PRESSED_LEFT},     {KEY_RIGHT, PRESSED_RIGHT},
                                  {KEY_PPAGE, PRESSED_PAGE_UP}, {KEY_NPAGE, PRESSED_PAGE_DOWN},
                                  {KEY_HOME, PRESSED_HOME},     {KEY_END, PRESSED_END},
                                  {KEY_ENTER, PRESSED_ENTER},   {'\r', PRESSED_ENTER},
                                  {'\n', PRESSED_ENTER},        {KEY_BACKSPACE, PRESSED_BACKSPACE},
                                  {'\b', PRESSED_BACKSPACE},    {'\177', PRESSED_BACKSPACE},
                                  {KEY_BTAB, PRESSED_BACK_TAB}, {KEY_RESIZE, WAS_RESIZED}};
    uselocale(LC_GLOBAL_LOCALE);
    struct pollfd keyboard = {.fd = fileno(self->keyboard), .events = POLLIN};
    struct timespec limit = {patience / 1000, patience % 1000 * 1000000L};
    int key, ready = -1; /* it is that again after a signal */
    while ((key = self->curses->wgetch(self->window)) == ERR && ready < 0)
        ready = ppoll(&keyboard, 1, patience < 0 ? NULL : &limit, &self->usual_signals);
    if (key == CONTROL('l'))
        self->curses->clearok(*self->curses->curscr, TRUE);
    uselocale(self->c_locale);
    if (key == ERR)
        return keyboard.revents & (POLLHUP | POLLERR | POLLNVAL) ? WAS_CLOSED : NO_KEY;
    for (size_t i = 0; i < HPA_COUNT(KEYS); i++)
        if (KEYS[i][0] == key)
            return KEYS[i][1];
    return key < PRESSED_UP ? key : PRESSED_OTHER;
}
