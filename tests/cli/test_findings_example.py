"""examples/findings needs only the public header, and prints what the program finds."""

import re
import subprocess

from support import PROGRAM, ROOT, TESTDATA, Case

BUILD = PROGRAM.parent


class Example(Case):
    def test_it_prints_the_findings_and_the_growth_table(self):
        source, client = ROOT / "examples/findings/findings.c", self.folder / "findings"
        package = next(BUILD.glob("**/hpanalyze.pc")).read_text()
        cache = (BUILD / "CMakeCache.txt").read_text()
        compiler = re.search(r"^CMAKE_C_COMPILER:\w+=(.*)", cache, re.M)[1]
        library = BUILD / "lib/libhpanalyze.a"
        symbols = subprocess.check_output(["nm", "-u", library], text=True)
        runtimes = {"__asan_": "-fsanitize=address", "__ubsan_": "-fsanitize=undefined",
                    "__tsan_": "-fsanitize=thread", "gcov_": "--coverage"}
        subprocess.run(
            [compiler, "-std=c99", "-Wall", "-Werror", f"-I{ROOT}/lib/include",
             f"-I{BUILD}/lib/include", source, library, "-o", client,
             *(flag for prefix, flag in runtimes.items() if prefix in symbols),
             *re.search(r"Libs.private:(.*)", package)[1].split()], check=True)
        output = subprocess.check_output([client, TESTDATA / "growth/server.massif.zst"], text=True)
        lines = [" ".join(line.split()) for line in output.splitlines()]
        self.assertRegex(lines[0], r"^! growing-site: srv::open_session .* to 377\.1 KiB")
        table = lines.index("shape bytes/instruction first last site")
        self.assertEqual(lines[table + 1:table + 4], [
            "growing 0.00267522 21035 386155 srv::open_session",
            "growing 0.000105397 10944 14304 srv::audit",
            "levelled 0 7031716 9062160 srv::load_dictionary",
        ])
