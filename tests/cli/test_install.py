"""Both ways of installing give a program and a library that need nothing of the checkout."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import ROOT, TESTDATA, Case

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
            git clone --quiet file://{ROOT} clone
            cmake -S clone -B clone/build
            cmake --build clone/build --parallel $(nproc)
            cmake --install clone/build --prefix prefix
            cpack --config clone/build/CPackConfig.cmake -B package
            rm -rf clone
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

    def test_the_package_depends_on_what_it_links(self):
        depends = shell("dpkg-deb --field package/*.deb Depends", cwd=self.home)
        for library in ["libxml2", "libzstd1", "libcmark", "libyajl2", "libcairo2", "libxxhash0"]:
            self.assertIn(library, depends)
        shell("apt-get install --simulate ./package/*.deb", cwd=self.home)

    def test_only_the_public_functions_are_exported(self):
        header = (self.prefix / "include/hpanalyze/hpanalyze.h").read_text()
        declared = set(re.findall(r"^HPA_API [^(]*?(\w+)\(", header, re.MULTILINE))
        library = next(self.prefix.glob("lib*/**/libhpanalyze.so"))
        self.assertEqual(set(shell(f"nm -D --defined-only -j {library}").split()), declared)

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
