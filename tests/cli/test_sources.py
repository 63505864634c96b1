"""`annotate` on the sources of Python, JavaScript and Java, and on files that share a name."""

from support import TESTDATA, Case, data, run, text

VIEWS = """#!/usr/bin/env python3
import json
class Book(Base):
    size = len("x")
    @cached
    def __init__(self, rows):
        self.pages = (len(rows)
                      // count(rows))
        if rows:
            self.rows = json.loads(rows)
    def other(self):
        pass
"""
ROUTES = """function routes(app) {
  app.get('/a', (request) => {
    kept.push(request);
  });
  app.listen();
}
class Cache {
  #fill() {
    return [];
  }
}
"""


class Sources(Case):
    def source(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.write(name, content)

    def annotate(self, stacks, root=""):
        return "annotate", self.write("stacks", stacks), "--input-metric", "end-bytes", \
            "--source-root", self.folder / root

    def shown_lines(self, stacks):
        result = run(*self.annotate(stacks))
        self.assertEqual(result.stderr, b"")
        rows = [row.split() for row in result.stdout.decode().splitlines()
                if row.startswith((" ", "100 B"))]
        numbers = (row[4 if "B" in row[:2] else 0] for row in rows if row)
        return [int(number) for number in numbers if number.isdigit()]

    def texts(self, stacks, root=""):
        return {line["file"]: line.get("text")
                for line in data(*self.annotate(stacks, root))["lines"]}

    def test_a_python_method_is_shown_with_its_decorator_and_without_its_class(self):
        self.source("views.py", VIEWS)
        stacks = "<module> (/app/views.py:1);__init__ (/app/views.py:8) 100\n"
        self.assertEqual(self.shown_lines(stacks), list(range(5, 11)))

    def test_a_javascript_function_is_shown_from_its_own_first_line(self):
        self.source("routes.cjs", ROUTES)
        self.assertEqual(self.shown_lines("JS:~ /app/routes.cjs:2:17 100\n"), [2, 3, 4])
        self.assertIn(8, self.shown_lines("JS:~#fill /app/routes.cjs:8:8 100\n"))

    def test_v8_says_that_it_has_no_lines_within_functions(self):
        screen = text("annotate", TESTDATA / "v8/series.4.heapprofile.zst", "trackVisit",
                      "--source-root", TESTDATA / "v8")
        self.assertRegex(screen, r"(?s)13  function trackVisit.*where its\sfunction\sbegins")

    def test_a_class_is_found_by_its_package(self):
        self.source("src/main/java/com/shop/Cart.java", "void add() { mine(); }\n")
        self.source("src/main/java/com/other/Cart.java", "void add() { theirs(); }\n")
        self.assertEqual(self.texts("com/shop/Cart.add:1_[j] 100\n"),
                         {"com/shop/Cart.java": "void add() { mine(); }"})

    def test_an_installed_file_is_found_only_with_its_packages_folder(self):
        self.source("views.py", "def get(): mine()\n")
        self.source("src/shop/db.py", "def get(): installed()\n")
        files = [f"/venv/site-packages/{name}" for name in ("flask/views.py", "shop/db.py")]
        self.assertEqual(self.texts("".join(f"get ({file}:1) 100\n" for file in files)),
                         {files[0]: None, files[1]: "def get(): installed()"})

    def test_of_two_files_with_one_name_only_the_likelier_gets_the_text(self):
        for root in ["b", "checkout"]:
            self.source(f"{root}/util.py", "def init(): pass\n")
            self.source(f"{root}/main.py", "def main(): pass\n")
        two = "init (/src/a/util.py:1) 100\ninit (/src/b/util.py:1) 200\n"
        for stacks, root, found in [
            (two, "b", ["/src/b/util.py"]),
            (two, "checkout", []),
            (two + "main (/src/a/main.py:1) 5\n", "checkout", ["/src/a/util.py", "/src/a/main.py"]),
            (two.replace("/src/a/", "./"), "b", ["./util.py", "/src/b/util.py"]),
        ]:
            with self.subTest(stacks, root=root):
                texts = self.texts(stacks, root)
                self.assertCountEqual([file for file in texts if texts[file]], found)
