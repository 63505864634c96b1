"""Reads the program's HTML into an element tree, which it is regular enough for."""

import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

VOID = {"meta", "link", "br", "hr"}


class Builder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = ElementTree.TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag in VOID:
            self.tree.end(tag)

    def handle_endtag(self, tag):
        if tag not in VOID:
            assert self.tree.end(tag).tag == tag

    def handle_data(self, data):
        self.tree.data(data)


def parse(html):
    builder = Builder()
    builder.feed(html)
    return builder.tree.close()


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def by_id(page, name):
    return page.find(f".//*[@id='{name}']")


def by_class(element, name):
    return [found for found in element.iter() if name in found.get("class", "").split()]


def rows(element):
    """The first table in an element, as a dictionary for each row."""
    table = element.find(".//table")
    titles = [words(cell) for cell in table.find("thead/tr")]
    return [dict(zip(titles, map(words, row))) for row in table.findall("tbody/tr")]
