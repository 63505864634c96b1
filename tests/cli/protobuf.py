"""Builds pprof files field by field, for shapes that no installed producer writes."""


def varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Each field is a number and a value: an integer, bytes, or a list of fields."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [varint(number << 3), varint(value)]
        else:
            content = value if isinstance(value, bytes) else message(*value)
            parts += [varint(number << 3 | 2), varint(len(content)), content]
    return b"".join(parts)


def pprof(types, samples, default="", extra=()):
    """`types` is "name/unit ...". A sample is "outer;inner", its values, and a dict of labels."""
    strings, functions = {"": 0}, {}

    def string(text):
        return strings.setdefault(text, len(strings))

    def label(key, value):
        return 3, [(1, string(key)), (3, value) if isinstance(value, int) else (2, string(value))]

    fields = [(1, list(enumerate(map(string, t.split("/")), 1))) for t in types.split()]
    for stack, values, labels in samples:
        ids = [functions.setdefault(name, 1000 ** len(functions) + 3) for name in stack.split(";")]
        parts = [(1, id) for id in reversed(ids)] + [(2, value) for value in values]
        fields.append((2, parts + [label(*pair) for pair in labels.items()]))
    for name, id in functions.items():
        fields += [(4, [(1, id), (4, [(1, id)])]), (5, [(1, id), (2, string(name))])]
    fields.append((14, string(default)))
    return message(*fields, *extra, *[(6, text.encode()) for text in strings])
