/* The parts of ncursesw that we use. Linking it would add a tenth to the time of a command on a
 * small profile, so only the browser loads it. */
#pragma once

#include "base/pool.h"

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#include <curses.h>

/* clang-format off */
#define CURSES_SYMBOLS(X) \
    X(stdscr) X(curscr) X(COLORS) X(newterm) X(endwin) X(delscreen) \
    X(tigetstr) X(cbreak) X(noecho) X(nonl) X(keypad) X(nodelay) X(set_escdelay) X(has_colors) X(start_color) \
    X(use_default_colors) X(init_pair) X(getmaxy) X(getmaxx) X(werase) X(wattr_set) X(wmove) \
    X(waddnwstr) X(mvwchgat) X(mvwinnwstr) X(curs_set) X(wrefresh) X(clearok) X(wgetch)
/* clang-format on */

/* A pointer to each function or variable. */
typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator. */
#define DECLARE_SYMBOL(name) __typeof__(name) *name;
    CURSES_SYMBOLS(DECLARE_SYMBOL)
#undef DECLARE_SYMBOL
} ncurses_library;

/* Fails if it is not installed. */
const ncurses_library *load_ncurses(hpa_pool *pool);
