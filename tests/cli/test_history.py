"""A git history goes through the CI recipes, which must name exactly the guilty commits."""

import json
import os
import re
import shutil
import subprocess
import textwrap
from xml.etree import ElementTree

from support import PROGRAM, ROOT, Case

RECIPES = ROOT / "docs/ci"
SOURCE = """\
{comment}#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile held[4];

void load_index(void) {{ held[0] = malloc({index_kib} * 1024); }}
void fill_cache(void) {{ held[1] = malloc({cache_kib} * 1024); }}
void {renamed}(void) {{ held[2] = malloc(900 * 1024); }}
void log_request(void) {{ held[3] = malloc(64); if (!{leaks}) free(held[3]); }}
void parse_line(void) {{ void *volatile token = malloc(8); free(token); }}

int main(void)
{{
    if (fork() == 0)
        return 0;
    wait(NULL);
    load_index();
    fill_cache();
    {renamed}();
    for (int i = 0; i < 100; i++)
        log_request();
    for (int i = 0; i < {lines}; i++)
        parse_line();
    for (int i = 0; i < 3; i++)
        free(held[i]);
    return 0;
}}
"""
FIRST = {
    "comment": "", "index_kib": 1000, "cache_kib": 1000, "renamed": "read_table", "leaks": 0,
    "lines": 1000,
}


class Pipeline(Case):
    def shell(self, script, number=0):
        commit = subprocess.getoutput(f"git -C {self.folder} log -1 --format=%s")
        environment = {
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary.md"),
            **dict.fromkeys(["GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT"], commit),
            **dict.fromkeys(["GITHUB_RUN_NUMBER", "CI_PIPELINE_IID", "BUILD_NUMBER"], str(number)),
        }
        return subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, env=environment, capture_output=True, text=True
        )

    def succeed(self, script):
        result = self.shell(script)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def commit(self, subject, **changes):
        self.program.update(changes)
        self.write("app.c", SOURCE.format(**self.program))
        self.succeed(
            "rm -f app; git add app.c; git -c user.name=test -c user.email=test@localhost "
            f"commit --quiet --allow-empty -m {subject}"
        )

    def setUp(self):
        super().setUp()
        self.program = dict(FIRST)
        self.succeed("git init --quiet; mkdir ci")
        shutil.copy(RECIPES / "memory.conf", self.folder / "ci")
        self.write("Makefile", "CFLAGS = -g\n")
        self.commit("first")
        manual = (ROOT / "docs/recipes.md").read_text()
        self.succeed(re.search(r"```sh\n(make app.*?)```", manual, re.DOTALL)[1])

    def failures(self):
        cases = ElementTree.parse(self.folder / "memory.xml").findall(".//failure")
        return " ".join(failure.get("message") for failure in cases)


def gitlab_steps():
    return "".join(re.findall(r"^    - (.*\n)", (RECIPES / "gitlab.yml").read_text(), re.MULTILINE))


class History(Pipeline):
    COMMITS = [
        ("neutral-1", {}),
        ("neutral-2", {"comment": "/* Moves every line. */\n"}),
        ("step", {"index_kib": 1500}),
        ("neutral-3", {}),
        ("rename", {"renamed": "read_symbol_table"}),
        ("leak", {"leaks": 1}),
        ("neutral-4", {}),
        ("churn", {"lines": 1530}),
        ("neutral-5", {}),
        *((f"drift-{n}", {"cache_kib": 1000 + 40 * n}) for n in range(1, 6)),
        ("neutral-6", {}),
    ]
    FUNCTIONS = r"load_index|fill_cache|read_\w*table|log_request|parse_line"

    def test_the_gate_and_the_trend_name_the_guilty_and_no_others(self):
        blamed = {}
        for number, (subject, changes) in enumerate(self.COMMITS, 1):
            self.commit(subject, **changes)
            result = self.shell(gitlab_steps(), number)
            self.assertIn(result.returncode, (0, 1), result.stderr)
            if result.returncode:
                blamed[subject] = set(re.findall(self.FUNCTIONS, self.failures()))
                self.succeed("cp baseline.hpz ci/baseline.hpz")
        # The gate sees the drift once it adds up to 5%, and the trend says where it began.
        self.assertEqual(blamed, {
            "step": {"load_index"}, "leak": {"log_request"}, "churn": {"parse_line"},
            "drift-5": {"fill_cache"},
        })
        changes = json.loads(self.succeed("hpanalyze trend history/*.hpz --format json"))["changes"]
        subjects = {f"history/{n:06}.hpz": name for n, (name, _) in enumerate(self.COMMITS, 1)}
        self.assertEqual({(subjects[change["run"]], change["site"]) for change in changes}, {
            ("step", "load_index"), ("leak", "log_request"), ("churn", "parse_line"),
            ("drift-1", "fill_cache"),
        })
        self.assertIn("commit=step", self.succeed("hpanalyze trend history/*.hpz"))


class OtherHosts(Pipeline):
    def check_recipe(self, steps, report):
        self.assertEqual(self.shell(steps, 1).returncode, 0)
        self.commit("leak", leaks=1)
        failed = self.shell(steps, 2)
        self.assertEqual(failed.returncode, 1, failed.stderr)
        self.assertIn("log_request (app.c:10)", failed.stderr)
        for page in (report, "trend.html"):
            self.assertIn("log_request", (self.folder / page).read_text())

    def test_github(self):
        blocks = re.findall(r"run: \|\n((?: {10}.*\n)+)", (RECIPES / "github.yml").read_text())
        self.check_recipe(textwrap.dedent("".join(blocks)), "memory.html")
        self.assertRegex((self.folder / "summary.md").read_text(), r"log\\?_request")

    def test_jenkins(self):
        steps = re.findall(r"sh '(.*)'", (RECIPES / "Jenkinsfile").read_text())
        self.check_recipe("\n".join(steps), "memory/index.html")
        self.assertIn("log_request", self.failures())
