"""Both ways of installing give a program and a library that need nothing of the checkout."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import ROOT, TESTDATA, Case, data
from terminal import Terminal

PROFILE = TESTDATA / "massif/default.massif"
EXAMPLE = ROOT / "examples/top-stack"
EXAMPLE_OUTPUT = "16384 of 28678 bytes:\n  grow\n  main\n"


def shell(script, cwd=None, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(
        ["bash", "-euc", script], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        cls.home = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.home)
        cls.prefix = cls.home / "prefix"
        shell(
            f"""
            git init --quiet origin
            git -C {ROOT} ls-files -z --cached --others --exclude-standard |
                tar -C {ROOT} --null --ignore-failed-read -T - -c | tar -C origin -x
            git -C origin add --all
            git -C origin -c user.name=test -c user.email=test@localhost commit --quiet -m tree
            git clone --quiet "file://$PWD/origin" clone
            # The other tests cover the optimised program, so this build saves time with -O0.
            cmake -S clone -B clone/build -DCMAKE_C_FLAGS_RELEASE=-O0
            cmake --build clone/build --parallel $(nproc)
            cmake --install clone/build --prefix prefix
            cpack --config clone/build/CPackConfig.cmake -B package
            rm -rf clone origin
            dpkg-deb --extract package/*.deb unpacked
        """,
            cwd=cls.home,
        )

    def test_the_program_writes_a_report_from_anywhere(self):
        for prefix in [self.prefix, self.home / "unpacked/usr"]:
            shell(f"{prefix}/bin/hpanalyze report {PROFILE} -o report.html", cwd=self.folder)
            self.assertRegex(
                (self.folder / "report.html").read_text(), r"(?s)<style.*grow.*</html>"
            )

    def test_it_records_browses_and_reports_without_another_profiler(self):
        self.write("app.c", "#include <stdlib.h>\n"
                            "void *load_rows(void) { return malloc(3 << 20); }\n"
                            "int main(void) { return !load_rows(); }\n")
        # The PATH has only what the terminal's own script needs, so no Valgrind and no heaptrack.
        shell("gcc -g app.c -o app; mkdir tools; ln -s $(which sh stty cat) tools", cwd=self.folder)
        for prefix in [self.prefix, self.home / "unpacked/usr"]:
            (self.folder / "app.html").unlink(missing_ok=True)
            terminal = Terminal(
                self.folder,
                "hpanalyze run -o app.hpz -- ./app >summary.txt && hpanalyze browse app.hpz && "
                "hpanalyze report app.hpz -o app.html",
                PATH=f"{prefix}/bin:{self.folder}/tools",
            )
            self.addCleanup(terminal.close)
            terminal.wait_for(r"3\.00 MiB.*load_rows")
            terminal.press("Enter")
            terminal.wait_for(r"return malloc\(3 << 20\)")
            terminal.press("q")
            terminal.wait_for("exit 0, modes restored")
            self.assertIn("3,145,728 B", (self.folder / "summary.txt").read_text())
            self.assertRegex((self.folder / "app.html").read_text(), r"(?s)load_rows.*</html>")

    def test_it_loads_large_libraries_only_when_it_needs_them(self):
        self.write("app.c", "#include <stdlib.h>\nint main(void)\n{\nreturn !malloc(1 << 20);\n}\n")
        shell(
            "gcc -g app.c -o app; MALLOC_CONF=prof:true,prof_final:true,lg_prof_sample:0 "
            "LD_PRELOAD=libjemalloc.so.2 ./app",
            cwd=self.folder,
        )
        for prefix in [self.prefix, self.home / "unpacked/usr"]:
            program = f"{prefix}/bin/hpanalyze"
            self.assertNotRegex(shell(f"ldd {program}"), "cairo|X11|libxml2|ncurses")
            shell(f"{program} flame {PROFILE} -o flame.png", cwd=self.folder)
            self.assertEqual((self.folder / "flame.png").read_bytes()[:4], b"\x89PNG")
            self.assertIn("app.c:4", shell(f"{program} jeprof.*.heap", cwd=self.folder))

    def test_the_package_depends_on_what_it_links(self):
        depends = shell("dpkg-deb --field package/*.deb Depends", cwd=self.home)
        for library in ["libxml2", "libzstd1", "libcmark", "libyajl2", "libcairo2", "ncursesw6"]:
            self.assertIn(library, depends)
        shell("apt-get install --simulate ./package/*.deb", cwd=self.home)

    def test_only_the_public_functions_are_exported(self):
        header = "".join(path.read_text() for path in self.prefix.glob("include/hpanalyze/*.h"))
        declared = set(re.findall(r"^HPA_API [^(]*?(\w+)\(", header, re.MULTILINE))
        library = next(self.prefix.glob("lib*/**/libhpanalyze.so"))
        self.assertEqual(set(shell(f"nm -D --defined-only -j {library}").split()), declared)
        self.assertNotIn("cmark", shell(f"ldd {library}"))
        users = [path for top in ["apps", "present", "tests/unit", "tests/fuzz", "examples"]
                 for path in (ROOT / top).rglob("*.c")]
        used = set(re.findall(r"\w+", "".join(path.read_text() for path in users)))
        self.assertEqual(declared - used, set(), "neither the program nor a test calls these")

    def test_the_example_of_sites_prints_those_of_the_summary(self):
        example, profile = ROOT / "examples/top-sites", TESTDATA / "regression/new.massif"
        shell(f"cmake -S {example} -B . -DCMAKE_PREFIX_PATH={self.prefix} && make", cwd=self.folder)
        lines = shell(f"./top_sites {profile}", cwd=self.folder).splitlines()
        self.assertEqual(lines[0].split()[1], "search::Cache::insert")
        values = [site["value"] for site in data(profile)["sites"]]
        self.assertEqual([int(line.split()[0]) for line in lines], values)

    def test_the_example_builds_through_find_package(self):
        shell(f"cmake -S {EXAMPLE} -B . -DCMAKE_PREFIX_PATH={self.prefix} && make", cwd=self.folder)
        for program in ["top_stack", "top_stack_cxx"]:
            self.assertEqual(shell(f"./{program} {PROFILE}", cwd=self.folder), EXAMPLE_OUTPUT)

    def test_the_example_builds_through_pkg_config(self):
        libraries = next(self.prefix.glob("lib*/**/pkgconfig")).parent
        shared = "$(pkg-config --libs hpanalyze)"
        static = "$(pkg-config --static --libs hpanalyze | sed s/-lhpanalyze/-l:libhpanalyze.a/)"
        for compiler, flags in [("cc -std=c99", shared), ("c++ -x c++", shared), ("cc", static)]:
            output = shell(
                f"{compiler} -Wall -Wextra -Wpedantic -Werror {EXAMPLE}/top_stack.c "
                f"$(pkg-config --cflags hpanalyze) {flags} && ./a.out {PROFILE}",
                cwd=self.folder,
                PKG_CONFIG_PATH=libraries / "pkgconfig",
                LD_LIBRARY_PATH=libraries,
            )
            self.assertEqual(output, EXAMPLE_OUTPUT)

    def test_the_man_page(self):
        page = shell(
            f"man --warnings -l {self.prefix}/share/man/man1/hpanalyze.1 2>&1", MANWIDTH=100
        )
        self.assertIn("--max-growth", page)
        self.assertNotIn("troff:", page)

    def test_the_completions(self):
        share = self.prefix / "share"
        self.assertEqual(
            shell(
                f"""
            set +e; source {share}/bash-completion/completions/hpanalyze
            COMP_WORDS=(hpanalyze tree --top-); COMP_CWORD=2; _hpanalyze; echo "${{COMPREPLY[@]}}"
            COMP_WORDS=(hpanalyze --by f); _hpanalyze; echo "${{COMPREPLY[@]}}"
        """
            ),
            "--top-down\nfunction file\n",
        )
        self.assertIn(
            "--top-down",
            shell(
                f"fish -c 'source {share}/fish/vendor_completions.d/hpanalyze.fish; "
                'complete -C "hpanalyze tree --top-"\'',
                PATH=f"{self.prefix}/bin:{os.environ['PATH']}",
                HOME=self.folder,
            ),
        )
        shell(f"zsh -n {share}/zsh/vendor-completions/_hpanalyze")
