"""A CI recipe that publishes after a failure must not publish an earlier build's results."""

import re
import subprocess

from support import ROOT, Case


class StaleResults(Case):
    def test_a_failed_build_leaves_nothing_to_publish(self):
        for recipe, step, results in [
            ("Jenkinsfile", r"sh '(.*)'$", ["memory/index.html"]),
            ("gitlab.yml", r"^    - (.*)", ["memory.html"]),
        ]:
            with self.subTest(recipe):
                (self.folder / "memory").mkdir(exist_ok=True)
                old = [self.write(name, "old")
                       for name in [*results, "memory.xml", "trend.html", "baseline.hpz"]]
                steps = re.findall(step, (ROOT / "docs/ci" / recipe).read_text(), re.MULTILINE)
                result = subprocess.run(["sh", "-ec", "\n".join(steps)], cwd=self.folder,
                                        capture_output=True, text=True)
                self.assertRegex(result.stderr, r"make: .*app")
                self.assertEqual([path.name for path in old if path.exists()], [])
