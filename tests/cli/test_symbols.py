"""Addresses get their names from binaries. The tests build those, and each writes its own dump."""

import functools
import http.server
import os
import re
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from support import Case, data, error, run, text

# `record` prints its callers as jemalloc would. The lines are counted in STACK.
SOURCE = """\
#include <execinfo.h>
#include <stdio.h>
#define APART __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
extern "C" APART int record() {
  void *frames[16];
  int depth = backtrace(frames, 16);
  printf("heap_v2/1\\n  t*: 1: 4096 [0: 0]\\n@");
  for (int i = 1; i < depth; i++) printf(" %p", frames[i]);
  printf("\\n  t*: 1: 4096 [0: 0]\\n\\nMAPPED_LIBRARIES:\\n");
  FILE *maps = fopen("/proc/self/maps", "r");
  for (int c; (c = getc(maps)) != EOF;) putchar(c);
  return depth;
}
namespace shop {
struct Cart {
  static INLINED int add(int n) { return record() + n; }
  static INLINED int fill(int n) { return add(n) * 3; }
};
APART int order(int n) { EDIT return Cart::fill(n) ^ n; }
namespace {
APART int serve(int n) {
  auto each = [n]() __attribute__((always_inline)) { return order(n) + 1; };
  return each() * n;
}
}
}
int main(int argc, char **) { return shop::serve(argc) == 12345; }
"""
STACK = [("add", 17), ("fill", 18), ("order", 20), ("operator()", 23), ("serve", 24), ("main", 28)]
BUILDS = tempfile.TemporaryDirectory()


def tearDownModule():
    BUILDS.cleanup()


def tool(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


@functools.cache
def build(*flags, compiler="g++", edit=""):
    """The folder of a program `shop`, with its dump `shop.heap`."""
    folder = Path(tempfile.mkdtemp(dir=BUILDS.name))
    (folder / "shop.cpp").write_text(SOURCE.replace("EDIT", edit))
    tool(compiler, "-O1", "-g", "-Wl,--build-id", *flags, "shop.cpp", "-o", "shop", cwd=folder)
    (folder / "shop.heap").write_bytes(tool(folder / "shop"))
    return folder


def rebuilt():
    return build(edit='if (n > 9) puts("many");')


def build_id(binary):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", binary).decode())[1]


def frames_of(*arguments, **options):
    """The only stack's frames, innermost first, as "FUNCTION (PLACE)"."""
    folded = text(
        "convert", *arguments, "--to", "folded", "--by", "line", "--keep-allocators", **options
    )
    return folded.rsplit(" ", 1)[0].split(";")[::-1]


class SymbolsCase(Case):
    def assert_named(self, *arguments, **options):
        frames = frames_of(*arguments, "--strict", **options)
        self.assertGreater(len(frames), len(STACK))
        for frame, (name, line) in zip(frames, STACK):
            self.assertIn(name, frame)
            self.assertIn(f"shop.cpp:{line}", frame)

    def assert_nameless(self, *arguments, **options):
        summary = data(*arguments, **options)
        self.assertRegex(summary["sites"][0]["name"], r"^shop\+0x[0-9a-fA-F]+$")
        self.assertEqual(summary["sites"][0]["value"], 4096)
        return summary

    def moved(self, folder, path="/nowhere/bin/shop"):
        """The dump as from a machine where the program lay at `path`."""
        dump = (folder / "shop.heap").read_text()
        return self.write("moved.heap", dump.replace(str(folder / "shop"), str(path)))

    def copy(self, source, name):
        target = self.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(source, target)

    def split(self, folder, binary, debug_file, link=False):
        """A stripped copy of the program, and its debug file."""
        binary, debug_file = (self.copy(folder / "shop", name) for name in (binary, debug_file))
        tool("objcopy", "--only-keep-debug", debug_file)
        tool("objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug_file}"] * link, binary)
        return binary, debug_file


class Toolchains(SymbolsCase):
    def test_inlined_frames_files_and_lines_come_out_of_every_build(self):
        for compiler, *flags in [
            ("g++",),
            ("g++", "-no-pie", "-fno-pie", "-gdwarf-4"),
            ("g++", "-gz", "-O2", "-flto"),
            ("g++", "-gz=zlib-gnu", "-static"),
            ("g++", "-gsplit-dwarf"),
            ("clang++", "-fuse-ld=lld", "-gdwarf-5", "-gz"),
            ("clang++", "-fuse-ld=lld", "-no-pie", "-gdwarf-4", "-Wl,--gc-sections"),
            ("clang++", "-O0"),
        ]:
            with self.subTest(compiler=compiler, flags=flags):
                self.assert_named(build(*flags, compiler=compiler) / "shop.heap")

    def test_lines_of_a_discarded_function_are_not_used(self):
        unused = "volatile int k; void unused() {\n" + "k += 3;\n" * 2000 + "}\n"
        (self.folder / "shop.cpp").write_text(SOURCE.replace("EDIT", "") + unused)
        for compiler in [["g++"], ["clang++", "-fuse-ld=lld"]]:
            with self.subTest(compiler):
                tool(*compiler, "-O1", "-g", "-ffunction-sections", "-Wl,--gc-sections",
                     "shop.cpp", "-o", "shop", cwd=self.folder)
                self.assert_named(self.write("shop.heap", tool(self.folder / "shop")))

    def test_sections_compressed_with_zstd(self):
        binary = self.copy(build() / "shop", "shop")
        tool("objcopy", "--compress-debug-sections=zstd", binary)
        self.assert_named(self.moved(build(), binary))

    def test_the_compressed_symbol_table_of_a_stripped_program(self):
        binary, symbols = self.split(build(), "shop", "symbols")
        tool("objcopy", "--strip-debug", symbols)
        tool("xz", symbols)
        tool("objcopy", f"--add-section=.gnu_debugdata={symbols}.xz", binary)
        self.assertIn("shop::order", data(self.moved(build(), binary))["sites"][0]["name"])

    def test_missing_dwo_files_draw_a_warning(self):
        folder = build("-gsplit-dwarf", "-DWITHOUT_DWO")
        next(folder.glob("*.dwo")).unlink()
        self.assertEqual([w["code"] for w in data(folder / "shop.heap")["warnings"]],
                         ["missing-dwo"])

    def test_a_name_that_gcc_does_not_mangle_gets_its_scopes(self):
        names = [
            frame.split(" at ")[0] for frame in frames_of(build() / "shop.heap", "--full-names")
        ]
        self.assertEqual(
            names[:5],
            [
                "shop::Cart::add(int)",
                "shop::Cart::fill(int)",
                "shop::order(int)",
                "shop::(anonymous namespace)::serve::{lambda}::operator()",
                "shop::(anonymous namespace)::serve",
            ],
        )

    def test_without_dwarf_the_symbol_table_names_the_real_functions(self):
        binary = self.copy(build() / "shop", "shop")
        tool("objcopy", "--strip-debug", binary)
        sites = data(self.moved(build(), binary))["sites"]
        self.assertEqual([site["name"] for site in sites], ["shop::order(int)"])

    def test_a_supplementary_file_of_dwz_is_followed(self):
        binary = self.copy(build() / "shop", "shop")
        tool("dwz", "-m", "common", "-r", "shop", self.copy(binary, "twin"), cwd=self.folder)
        self.assert_named(self.moved(build(), binary))
        (self.folder / "common").unlink()
        os.mkfifo(self.folder / "common")
        self.assertEqual(data(self.folder / "moved.heap")["sites"][0]["name"], "shop::order(int)")

    def test_calls_are_recognised_in_an_arm64_binary(self):
        self.write(
            "a.c",
            "void leaf(void) {}\nvoid (*p)(void) = leaf;\n"
            "void _start(void) {\n  leaf();\n  p();\n}\n",
        )
        tool(
            "clang",
            "--target=aarch64-linux-gnu",
            "-fuse-ld=lld",
            "-nostdlib",
            "-static",
            "-g",
            "-Wl,--build-id=none",
            "a.c",
            "-o",
            "shop",
            cwd=self.folder,
        )
        listing = tool("llvm-objdump", "-d", self.folder / "shop").decode()
        direct, indirect = (int(at, 16) for at in re.findall(r"(\w+):.*\tblr?\t", listing))

        def log(*addresses):
            frames = "".join(
                f"    #{i} {at:#x}  ({self.folder}/shop+{at:#x})\n"
                for i, at in enumerate(addresses)
            )
            return self.write(
                "log",
                "==1==ERROR: LeakSanitizer: detected memory leaks\n\n"
                f"Direct leak of 8 byte(s) in 1 object(s) allocated from:\n{frames}\n"
                "SUMMARY: LeakSanitizer: 8 byte(s) leaked in 1 allocation(s).\n",
            )

        self.assertEqual(frames_of(log(direct, indirect)), ["_start at a.c:4", "_start at a.c:5"])
        self.assertIn("follow a call", run(log(direct - 4, indirect)).stderr.decode())


class Finding(SymbolsCase):
    def test_a_missing_binary_gives_a_finding_with_the_option_and_no_warning(self):
        finding = self.assert_nameless(self.moved(build()), "--strict")["findings"][0]
        self.assertEqual(finding["code"], "missing-binary")
        self.assertRegex(finding["message"], "shop was not found.*--symbols PATH")

    def test_symbols_takes_a_binary_of_any_name(self):
        self.assert_named(self.moved(build()), "--symbols", self.copy(build() / "shop", "v2.bin"))

    def test_symbols_searches_a_directory_and_passes_over_other_builds(self):
        self.copy(rebuilt() / "shop", "out/debug/shop")
        self.copy(build() / "shop", "out/release/bin/shop")
        self.assert_named(self.moved(build()), "--symbols", self.folder / "out")

    def test_a_debug_file_is_found_beside_its_binary_and_by_debuglink(self):
        for flags in [(), ("-Wl,--build-id=none",)]:
            for place in ["names", ".debug/names"]:
                with self.subTest(flags=flags, place=place):
                    folder = f"{len(flags)}{len(place)}"
                    binary, _ = self.split(
                        build(*flags), f"{folder}/shop", f"{folder}/{place}", link=True
                    )
                    self.assert_named(self.moved(build(*flags), binary))
        self.assert_named(self.moved(build(), self.split(build(), "shop", "shop.debug")[0]))

    def test_a_debug_file_is_found_by_build_id(self):
        name = build_id(build() / "shop")
        binary, _ = self.split(build(), "shop", f"store/.build-id/{name[:2]}/{name[2:]}.debug")
        dump = self.moved(build(), binary)
        self.assertRegex(
            self.assert_nameless(dump)["findings"][0]["message"], "shop is stripped.*--symbols"
        )
        self.assert_named(dump, "--symbols", self.folder / "store")

    def test_a_debug_file_alone_is_used_with_a_warning(self):
        for compiler, *flags in [("g++",), ("clang++", "-fuse-ld=lld", "-gdwarf-5", "-gz")]:
            folder = build(*flags, compiler=compiler)
            _, debug_file = self.split(folder, "stripped", "shop.debug")
            summary = data(self.moved(folder), "--symbols", debug_file)
            self.assertEqual(summary["sites"][0]["name"], "shop::Cart::add(int)")
            self.assertEqual([w["code"] for w in summary["warnings"]], ["unchecked-binary"])

    def test_a_sysroot_holds_binaries_debug_files_and_absolute_links(self):
        name = build_id(build() / "shop")
        self.split(
            build(), "root/opt/v1/shop", f"root/usr/lib/debug/.build-id/{name[:2]}/{name[2:]}.debug"
        )
        (self.folder / "root/app").symlink_to("/opt/../opt/v1")
        self.assert_named(
            self.moved(build(), "/app/shop (deleted)"), "--sysroot", self.folder / "root"
        )

    def test_a_valgrind_profile_of_a_stripped_program_gets_its_names(self):
        source = SOURCE.replace("EDIT", "").replace("record() + n", "!(kept = malloc(4096)) + n")
        self.write(
            "shop.cpp",
            source.replace("#include <execinfo.h>", "#include <stdlib.h>")
            .replace("backtrace(frames, 16)", "0")
            .replace("namespace shop {", "void *volatile kept; namespace shop {"),
        )
        tool("g++", "-O1", "-g", "shop.cpp", "-o", "whole", cwd=self.folder)
        tool("objcopy", "--strip-all", "whole", "shop", cwd=self.folder)
        tool("valgrind", "-q", "--tool=dhat", "--dhat-out-file=out", "./shop", cwd=self.folder)
        self.assertIn("???", data(self.folder / "out")["sites"][0]["name"])
        site = data(self.folder / "out", "--symbols", self.folder / "whole", "--strict")["sites"][0]
        self.assertEqual((site["name"], site["value"]), ("shop::Cart::add(int)", 4096))

    def test_hpz_carries_the_names_or_takes_them_later(self):
        dump, bare, named = self.moved(build()), self.folder / "bare.hpz", self.folder / "named.hpz"
        run("convert", dump, "-o", bare)
        self.assert_nameless(bare)
        run("convert", bare, "--symbols", build(), "-o", named)
        self.assert_named(named)
        self.assert_named(named, "--symbols", rebuilt())

    def test_each_side_of_a_diff_takes_its_own_binary(self):
        old = shutil.move(self.moved(build()), self.folder / "old.heap")
        shown = text(
            "diff",
            old,
            self.moved(rebuilt()),
            "--strict",
            "--threshold",
            "0",
            "--symbols",
            build() / "shop",
            "--symbols",
            rebuilt() / "shop",
        )
        self.assertIn("unchanged", shown)
        self.assertNotIn("+0x", shown)

    def test_an_option_that_names_nothing_usable_is_an_error(self):
        os.mkfifo(self.folder / "pipe")
        for option, path, says in [
            ("--symbols", self.folder / "absent", "No such file"),
            ("--symbols", build() / "shop.cpp", "ELF"),
            ("--symbols", self.folder / "pipe", "regular file"),
            ("--sysroot", build() / "shop", "Not a directory"),
        ]:
            self.assertRegex(
                error(self.moved(build()), option, path, status=3), f"{option} {path}: .*{says}"
            )


class Doubting(SymbolsCase):
    def assert_refused(self, *arguments, says):
        warnings = self.assert_nameless(*arguments)["warnings"]
        self.assertEqual([warning["code"] for warning in warnings], ["wrong-binary"])
        self.assertRegex(warnings[0]["message"], says)

    def test_another_build_at_the_recorded_path_is_not_believed(self):
        dump = self.moved(build(), rebuilt() / "shop")
        self.assert_refused(dump, says=f"{rebuilt()}/shop does not match.*follow a call")
        self.assertIn("--strict", error(dump, "--strict", status=3))
        self.assert_named(dump, "--symbols", build())

    def test_an_offered_binary_of_another_build_is_named_in_the_warning(self):
        for name in ["shop", "renamed"]:
            binary = self.copy(rebuilt() / "shop", name)
            self.assert_refused(
                self.moved(build()), "--symbols", binary, says=f"{binary} does not match"
            )

    def test_code_of_another_size_is_not_believed(self):
        dump = self.moved(build(), build("-gz=zlib-gnu", "-static") / "shop")
        self.assert_refused(dump, says="another size")

    def test_the_debug_file_of_another_build_is_not_believed(self):
        for flags in [(), ("-Wl,--build-id=none",)]:
            binary, debug_file = self.split(build(*flags), "shop", "shop.debug", link=True)
            tool("objcopy", "--only-keep-debug", rebuilt() / "shop", debug_file)
            self.assert_refused(
                self.moved(build(*flags), binary), says="shop.debug .*another build"
            )

    def test_a_recorded_build_id_decides(self):
        def log(name):
            return self.write(
                "log",
                "==1==ERROR: LeakSanitizer: detected memory leaks\n\n"
                "Direct leak of 4096 byte(s) in 1 object(s) allocated from:\n"
                f"    #0 0x55{main:010x}  ({build()}/shop+{main:#x}) (BuildId: {name})\n\n"
                "SUMMARY: LeakSanitizer: 4096 byte(s) leaked in 1 allocation(s).\n",
            )

        main = int(re.search(r"(\w+) T main", tool("nm", build() / "shop").decode())[1], 16)
        self.assertEqual(data(log(build_id(build() / "shop")))["sites"][0]["name"], "main")
        self.assert_refused(log("abcdef01"), says="build id is .*, not abcdef01")

    def test_a_system_library_that_differs_is_no_warning(self):
        dump = (build() / "shop.heap").read_text()
        self.assertIn("/libc.so.6", dump)
        self.assert_named(self.write("other.heap", dump.replace("/libc.so.6", "/libm.so.6")))

    def test_a_recorded_path_that_is_no_regular_file_is_not_opened(self):
        os.mkfifo(self.folder / "shop")
        self.assert_nameless(self.moved(build(), self.folder / "shop"))
        self.assert_nameless(self.moved(build()), "--symbols", self.folder)

    def test_a_damaged_binary_changes_no_total(self):
        whole = (build() / "shop").read_bytes()
        dump = self.moved(build(), self.folder / "shop")
        for at in range(0, len(whole), len(whole) // 20):
            for content in [whole[:at], whole[:at] + b"\xff" * 300 + whole[at + 300 :]]:
                self.write("shop", content)
                self.assertEqual(data(dump)["sites"][0]["value"], 4096)


class Loading(SymbolsCase):
    def test_debuginfod_is_asked_only_with_the_option(self):
        binary, _ = self.split(
            build(), "shop", f"served/buildid/{build_id(build() / 'shop')}/debuginfo"
        )
        dump, requests = self.moved(build(), binary), []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                requests.append(self.path)

        handler = functools.partial(Handler, directory=self.folder / "served")
        with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            try:
                env = {
                    "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
                    "DEBUGINFOD_CACHE_PATH": str(self.folder / "cache"),
                }
                self.assert_nameless(dump, env=env)
                self.assert_nameless(dump, "--symbols", self.folder / "shop", env=env)
                self.assertEqual(requests, [])
                self.assert_named(dump, "--debuginfod", env=env)
                self.assertIn(f"/buildid/{build_id(binary)}/debuginfo", requests)
            finally:
                server.shutdown()
        self.assertIn("DEBUGINFOD_URLS", error(dump, "--debuginfod", status=2, env={}))


if __name__ == "__main__":
    unittest.main()
