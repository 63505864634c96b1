/*
 * The Python program that starts the user's program under memray: `python -c LAUNCHER CAPTURE
 * WORD...`, where the words are a script, `-m MODULE` or `-c CODE`, and the program's arguments.
 *
 * `memray run` stops recording when the main script returns, and so misses the threads that go on
 * working and the atexit handlers. It also leaves a capture unfinished at os._exit, with which the
 * workers of multiprocessing end. This program records up to either of those ends.
 */
#pragma once

extern const char MEMRAY_LAUNCHER[];
