/* Draws the whole screen: the tabs and the selection above the page, and the function under the
 * cursor and the keys below it. */
#pragma once

#include "browse/browser.h"

/* Builds the page for the room that it has now, if that is needed. */
void prepare_page(browser *self);

void draw_frame(browser *self);

/* Shows a message at once, ahead of slow work. */
void announce(const browser *self, const char *message);
