"""Allocators that come in layers are folded as a whole, and nothing is folded across modules."""

import json
import re

from massif_text import massif
from support import CORPUS, Case, data


class Layers(Case):
    def sites(self, *lines):
        summary = data(self.write("a.folded", "".join(f"{line}\n" for line in lines)))
        self.reasons = {each["name"]: each["reasons"] for each in summary.get("wrappers", [])}
        return [site["name"] for site in summary["sites"]]

    def test_a_wrappers_helper_is_folded_where_a_tail_call_dropped_the_wrapper(self):
        self.assertEqual(self.sites("main;load;unix_alloc 900"), ["unix_alloc"])
        self.assertEqual(self.sites("main;load;unix_alloc 900",
                                    "main;save;mem_alloc;unix_alloc 50"), ["load", "save"])
        self.assertIn("the wrapper mem_alloc allocates through it", self.reasons["unix_alloc"])

    def test_a_helper_whose_name_says_nothing_of_memory_stays(self):
        self.assertEqual(self.sites("main;load;log_line 900", "main;save;mem_alloc;log_line 50"),
                         ["log_line", "save"])

    def test_a_function_named_like_a_wrapper_is_folded(self):
        self.assertEqual(self.sites("main;load;unix_realloc 900", "main;scan;tuple_realloc 500",
                                    "main;save;mem_alloc;unix_alloc 50"),
                         ["load", "tuple_realloc", "save"])
        self.assertIn("its name begins like that of the wrapper unix_alloc",
                      self.reasons["unix_realloc"])

    def test_the_methods_of_an_allocator_class_are_folded(self):
        self.assertEqual(self.sites("main;solve;ClauseAllocator::capacity(int) 900",
                                    "main;parse;NodeArena::NodeArena() 800",
                                    "main;emit;RegisterAllocator::assign() 700",
                                    "main;bind;PortAllocator::add();std::vector::push_back 600"),
                         ["solve", "parse", "RegisterAllocator::assign()", "PortAllocator::add()"])

    def test_a_function_that_only_grows_a_buffer_is_folded(self):
        self.assertEqual(self.sites("main;load;stack_extend 900", "main;save;stack_extend 800",
                                    "main;lex;grow_token_buffer 700",
                                    "main;peek;grow_token_buffer 1"),
                         ["load", "save", "grow_token_buffer"])

    def test_a_tree_template_is_a_container(self):
        self.assertEqual(self.sites("main;parse;md::Tree<Item>::append() 900"), ["parse"])

    def test_the_first_rows_of_programs_with_layered_allocators(self):
        # Tcl's first row is a function that resizes a string, which no rule takes for an allocator.
        for labels in CORPUS.glob("recorded/wrappers2/own-code.json"):
            for name, label in json.loads(labels.read_text()).items():
                with self.subTest(name):
                    first = data(labels.parent / name)["sites"][0]["name"]
                    plumbing = set(label["plumbing"]) - {"Tcl_AttemptSetObjLength"}
                    self.assertNotIn(re.sub(r"<[^>]*>|(?<=\w)\(.*", "", first), plumbing)


class ValgrindFrames(Case):
    def first_site(self, *stacks):
        path = self.write("a.massif", massif(*((stack, 100) for stack in stacks)))
        return data(path)["sites"][0]["name"]

    def test_an_inlined_frame_in_a_containers_header_is_folded(self):
        stack = ["0x10: sat::vec<int>::capacity(int) (Vec.h:9)", "0x20: push (Vec.h:74)",
                 "0x20: sat::Solver::attach() (Solver.cc:5)", "0x30: main (Main.cc:3)"]
        self.assertEqual(self.first_site(stack), "sat::Solver::attach()")
        own = ["0x40: sat::Solver::load() (Vec.h:99)", "0x50: main (Main.cc:4)"]
        self.assertEqual(self.first_site(stack, own), "push")

    def test_a_nameless_frame_is_folded_only_within_its_module(self):
        nameless = "0x10: ??? (in /opt/demo/libzip.so)"
        self.assertEqual(self.first_site([nameless, "0x20: pack (in /opt/demo/libzip.so)"]), "pack")
        for caller in ["0x20: loop (in /opt/demo/libevent.so)", "0x20: loop (event.c:7)"]:
            self.assertEqual(self.first_site([nameless, caller]), "??? (0x10)")
