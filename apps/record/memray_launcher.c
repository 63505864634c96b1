#include "record/memray_launcher.h"

/* clang-format off */
const char MEMRAY_LAUNCHER[] =
    "import atexit, contextlib, os, runpy, sys, threading, memray\n"
    "capture, *words = sys.argv[1:]\n"
    /* This command tells the reader that the capture began with the program and follows forks. */
    "sys.argv = ['memray', 'run', '--follow-fork', *words]\n"
    /* Without the last option, small objects would be charged by whole arenas of 1 MiB. */
    "file = memray.FileDestination(capture, compress_on_exit=False)\n"
    "tracker = memray.Tracker(destination=file, follow_fork=True, trace_python_allocators=True)\n"
    "option = words[0][:2] if words[0][:2] in ('-m', '-c') else ''\n"
    "target = words.pop(0)[len(option):] or words.pop(0)\n"
    "if sys.path[0] == '' and option != '-c':\n"
    "    sys.path[0] = os.getcwd() if option else os.path.dirname(os.path.realpath(target))\n"
    "def finish_and_exit(status, exit_now=os._exit):\n"
    "    tracking.close()\n"
    "    exit_now(status)\n"
    "with contextlib.ExitStack() as tracking:\n"
    /* memray leaves the callers of the frame that starts it out of all stacks, and so this code. */
    "    tracking.enter_context(tracker)\n"
    "    os._exit, sys.argv = finish_and_exit, [option or target, *words]\n"
    "    try:\n"
    "        if option == '-m':\n"
    "            runpy.run_module(target, run_name='__main__', alter_sys=True)\n"
    "        elif option:\n"
    "            exec(target, {'__name__': '__main__'})\n"
    "        else:\n"
    "            runpy.run_path(target, run_name='__main__')\n"
    "    except Exception:\n"
    "        sys.excepthook(*sys.exc_info())\n"
    "        sys.exit(1)\n"
    "    finally:\n"
    /* These are the first two steps of Python's own exit. */
    "        threading._shutdown()\n"
    "        atexit._run_exitfuncs()\n";
/* clang-format on */
