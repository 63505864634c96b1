"""A git history goes through the CI recipes, which must name exactly the guilty commits."""

import json
import os
import re
import shutil
import subprocess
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


def recipe(name):
    """The shell steps of a recipe, as one script."""
    source = (RECIPES / name).read_text()
    if name == "gitlab.yml":
        return "".join(re.findall(r"^    - ([^{].*\n)", source, re.MULTILINE))
    if name == "Jenkinsfile":
        return re.search(r"sh '''(.*)'''", source, re.DOTALL)[1]
    build = re.search(r"BUILD: (.*)", source)[1]
    steps = "".join(re.findall(r"run: \|\n((?: {10}.*\n)+)", source))
    return f"BUILD={build.replace('${{ github.run_number }}', '$GITHUB_RUN_NUMBER')}\n{steps}"


class Pipeline(Case):
    SOURCE, FIRST = SOURCE, FIRST

    def shell(self, script, number=0):
        commit = subprocess.getoutput(f"git -C {self.folder} log -1 --format=%s")
        environment = {
            "PATH": f"{self.folder}/bin:{PROGRAM.parent}:{os.environ['PATH']}",
            "GITHUB_STEP_SUMMARY": str(self.write("summary.md", "")),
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
        self.write("app.c", self.SOURCE.format(**self.program))
        self.succeed(
            "rm -f app; git add app.c; git -c user.name=test -c user.email=test@localhost "
            f"commit --quiet --allow-empty -m {subject}"
        )

    def renew_baseline(self):
        manual = (ROOT / "docs/recipes.md").read_text()
        self.succeed(re.search(r"```sh\n(make app.*?)```", manual, re.DOTALL)[1])

    def setUp(self):
        super().setUp()
        self.program = dict(self.FIRST)
        self.succeed("git init --quiet; mkdir ci bin; ln -s /bin/false bin/valgrind")
        shutil.copy(RECIPES / "memory.conf", self.folder / "ci")
        self.write("Makefile", "CFLAGS = -g\n")
        self.commit("first")
        self.renew_baseline()

    def published(self, name):
        return (self.folder / "heap-report" / name).read_text()

    def failures(self):
        cases = ElementTree.fromstring(self.published("junit.xml")).findall(".//failure")
        return " ".join(failure.get("message") for failure in cases)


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
            result = self.shell(recipe("gitlab.yml"), number)
            self.assertIn(result.returncode, (0, 1), result.stderr)
            if result.returncode:
                blamed[subject] = set(re.findall(self.FUNCTIONS, self.failures()))
                self.succeed("cp heap-report/baseline.hpz ci/baseline.hpz")
        # The gate sees the drift once it adds up to 5%, and the trend says where it began.
        self.assertEqual(blamed, {
            "step": {"load_index"}, "leak": {"log_request"}, "churn": {"parse_line"},
            "drift-5": {"fill_cache"},
        })
        changes = json.loads(self.succeed("hpanalyze trend history/*.hpz --format json"))["changes"]
        subjects = {f"history/{n}.hpz": name for n, (name, _) in enumerate(self.COMMITS, 1)}
        self.assertEqual({(subjects[change["run"]], change["site"]) for change in changes}, {
            ("step", "load_index"), ("leak", "log_request"), ("churn", "parse_line"),
            ("drift-1", "fill_cache"),
        })
        self.assertIn("commit=step", self.succeed("hpanalyze trend history/*.hpz"))


class OtherHosts(Pipeline):
    def check_recipe(self, steps):
        self.assertEqual(self.shell(steps, 1).returncode, 0)
        self.commit("leak", leaks=1)
        failed = self.shell(steps, 2)
        self.assertEqual(failed.returncode, 1, failed.stderr)
        self.assertIn("log_request (app.c:10)", failed.stderr)
        for page in ("index.html", "trend.html"):
            self.assertIn("log_request", self.published(page))

    def test_github(self):
        self.check_recipe(recipe("github.yml"))
        self.assertRegex((self.folder / "summary.md").read_text(), r"log\\?_request")

    def test_jenkins(self):
        self.check_recipe(recipe("Jenkinsfile"))
        self.assertIn("log_request", self.failures())

    def test_a_failed_build_leaves_no_earlier_result_to_publish(self):
        self.write("app.c", "not C")
        for name in ("Jenkinsfile", "gitlab.yml"):
            with self.subTest(name):
                self.succeed("rm -f app; mkdir -p heap-report; echo old >heap-report/junit.xml")
                self.assertRegex(self.shell(recipe(name)).stderr, r"make: .*app")
                self.assertEqual(os.listdir(self.folder / "heap-report"), [])


class GainsAndALoss(Pipeline):
    """Two commits cut the allocations by 37%. The next adds 44%, but stays below the baseline."""

    SOURCE = """\
#include <stdlib.h>
static void use(void *volatile block) {{ free(block); }}
void read_rows(void) {{ for (int i = 0; i < 6300; i++) use(malloc(16)); }}
void copy_keys(void) {{ for (int i = 0; i < {keys}; i++) use(malloc(16)); }}
void split_fields(void) {{ for (int i = 0; i < {fields}; i++) use(malloc(16)); }}
void audit_rows(void) {{ for (int i = 0; i < {audits}; i++) use(malloc(16)); }}
int main(void) {{ read_rows(); copy_keys(); split_fields(); audit_rows(); }}
"""
    FIRST = {"keys": 2500, "fields": 1200, "audits": 0}

    def job(self, number, status=0):
        result = self.shell(recipe("github.yml"), number)
        self.assertEqual(result.returncode, status, result.stderr)
        return (self.folder / "summary.md").read_text().replace("\\", "")

    def make_the_gains(self):
        self.job(8)
        self.commit("keys", keys=0)
        first = self.job(9)
        self.commit("fields", fields=0)
        return first, self.job(10)

    def test_the_reviewer_is_told_of_each(self):
        first, second = self.make_the_gains()
        self.assertRegex(first, r"- Since the previous build, .* shrank 25.0% .* in copy_keys")
        self.assertIn("| 7,500 blocks | 6,300 blocks | -16.0% | `split_fields  app.c:5`", second)
        self.assertIn("| 10,000 blocks | 6,300 blocks | -37.0% | `copy_keys  app.c:4`", second)
        self.assertIn("The baseline has slack: Total blocks could grow by 74.6%", second)
        self.commit("audit", audits=2772)
        third = self.job(11)
        self.assertIn("4 memory budgets kept", third)
        self.assertRegex(third, r"- \*\*Since the previous build, .* grew 44.0% .* in audit_rows")
        self.assertIn("Since the previous build, 10.hpz (commit fields)", third)
        self.assertRegex(self.published("index.html"), r"previous build, [\w ]+ grew 44.0%")

    def test_a_renewed_baseline_stops_the_loss(self):
        self.make_the_gains()
        self.renew_baseline()
        self.assertNotIn("slack", self.job(11))
        self.commit("audit", audits=2772)
        self.assertIn("1 of 4 memory budgets exceeded", self.job(12, status=1))

    def test_one_line_stops_the_loss_however_often_the_job_is_run(self):
        self.make_the_gains()
        config = self.folder / "ci/memory.conf"
        config.write_text(config.read_text().replace("# max-step", "max-step"))
        self.commit("audit", audits=2772)
        for number in (11, 11, 12):
            self.assertIn("| **FAIL** | `max-step total-blocks=10%`", self.job(number, status=1))
        self.commit("next")
        self.job(13)
        shutil.rmtree(self.folder / "history")
        self.assertIn("There is no previous build", self.job(14, status=2))
