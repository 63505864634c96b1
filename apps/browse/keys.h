/* What each key does. */
#pragma once

#include "browse/browser.h"

/* A key that cannot do its work leaves the browser as it was, with a message that says why. */
void handle_key(browser *self, int key);
