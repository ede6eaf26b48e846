"""Ways to damage an input. Each takes the input and a `random.Random`, and returns a new one."""

import copy
import gzip
import io
import json
import re
import zipfile

import yaml

SCRAPS = [
    *"\0\t\n\r \"'`\\/.,;:=*@#%&?!|~^<>()[]{}$-_",
    *"\x1b\x1e\x85\u00a0\u00b2\u00df\u0130\u0663\u2028\ufeff\U0001f600",
    *("\ud800", "\udcff", "\\ud800", "\\u0000", "%00", "%ff", "&#0;", "&#xD800;", "_xD800_"),
    *("", "..", "//", "://", "--", "/*", "$$", "{{", "{%", "*a", "&a ", "<<: ", "!!", "\n---\n"),
    *("0", "-1", "1e999", "NaN", "null", "99999", "9" * 19, "9" * 5000, "x" * 3000),
    *("(" * 90, "[" * 3000, '{"a":' * 3000, "a." * 1500, " " * 3000),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "9999-12-31T23:59:59"),
    *("://u:p@", "?token=", ";pwd={", "password", "jdbc:"),
]
VALUES = [None, True, 0, -1, 1.5, 2**31, 2**63, 2**70, 1e308, float("nan"), [], {}, [None], [[]]]

_WORD = re.compile(r"\w+|\s+|.", re.DOTALL)


def words(text, chance):
    """Drops, repeats, swaps or replaces a few words and signs."""
    parts = _WORD.findall(text) or [""]
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, other, way = chance.randrange(len(parts)), chance.randrange(len(parts)), chance.random()
        if way < 0.2:
            parts[at] = ""
        elif way < 0.4:
            parts[at] = parts[other]
        elif way < 0.55:
            parts[at] += "".join(parts[other : other + 12]) * chance.choice([1, 1, 1, 2, 40])
        else:
            parts[at] = chance.choice([parts[at], ""]) + chance.choice(SCRAPS)
    return "".join(parts)


def raw(content, chance):
    """Flips, overwrites, drops or repeats bytes, or cuts the end off."""
    data = bytearray(content or b"\0")
    for _ in range(chance.choice([1, 1, 2, 8])):
        at, size, way = chance.randrange(len(data)), chance.choice([1, 2, 4, 64]), chance.random()
        if way < 0.4:
            data[at] ^= 1 << chance.randrange(8)
        elif way < 0.7:
            data[at : at + size] = chance.choice([b"\0", b"\xff", b"\x7f"]) * size
        elif way < 0.9:
            data[at + 1 : at + 1 + size] = data[at : at + size] * chance.choice([0, 2])
        else:
            del data[at + 1 :]
    return bytes(data)


def text(content, chance):
    """A text file: mostly its words, and sometimes its bytes, its encoding or its packing."""
    way = chance.random()
    if way < 0.15:
        return raw(_encoded(content), chance)
    changed = words(content, chance)
    if way < 0.2:
        return _encoded(changed, chance.choice(["utf-16", "utf-16-be", "utf-32", "utf-8-sig"]))
    return (
        raw(gzip.compress(_encoded(changed), mtime=0), chance) if way < 0.23 else _encoded(changed)
    )


def tree(value, chance):
    """Parsed JSON or YAML: wrong types, missing keys, odd keys, deep nesting and odd text."""
    top = [copy.deepcopy(value)]
    found = list(_places(top))
    chosen = chance.sample(found, min(len(found), chance.choice([1, 1, 2, 3])))
    for holder, key, old in chosen:
        other, way = copy.deepcopy(chance.choice(found)[2]), chance.random()
        if way < 0.2 and isinstance(holder, dict):
            del holder[key]
            if way < 0.08:
                holder[words(key, chance)] = old
        elif way < 0.2 and holder is not top:
            holder.append(copy.deepcopy(old))
        elif way < 0.55 and isinstance(old, str):
            holder[key] = words(old, chance)
        elif way < 0.7:
            holder[key] = other
        elif way < 0.75:
            holder[key] = _nested(old, key, chance.choice([1, 20, 95, 240]), chance)
            break
        else:
            holder[key] = copy.deepcopy(chance.choice(chance.choice([VALUES, SCRAPS])))
    return top[0]


def as_json(value, chance):
    if chance.random() < 0.15:
        return text(json.dumps(value, indent=chance.choice([None, 1])), chance)
    return json.dumps(tree(value, chance)).encode()


def as_yaml(value, chance):
    if chance.random() < 0.4:
        return text(yaml.safe_dump(value, default_flow_style=None), chance)
    return b"---\n" + json.dumps(tree(value, chance)).encode()


def zipped(content, chance):
    """A workbook: mostly the XML of one part, and sometimes the archive around it."""
    if chance.random() < 0.15:
        return raw(content, chance)
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        names = old.namelist()
        chosen = chance.choice(names + [each for each in names if "sheets/" in each] * 8)
        for name in names:
            part = old.read(name)
            new.writestr(name, _xml(part.decode(), chance) if name == chosen else part)
    return packed.getvalue()


def _xml(content, chance):
    """Changing only values keeps it well formed, so that it gets past the XML parser."""
    values = list(re.finditer(r'(?<==")[^"]*(?=")|(?<=>)[^<]+', content))
    if not values or chance.random() < 0.2:
        return text(content, chance)
    one = chance.choice(values)
    new = chance.choice([words(one[0], chance), chance.choice(values)[0]])
    return _encoded(content[: one.start()] + new + content[one.end() :])


def _encoded(content, codec="utf-8"):
    return content.encode(codec, "surrogatepass")


def _places(top):
    pending = [top]
    while pending:
        holder = pending.pop()
        for key, each in holder.items() if isinstance(holder, dict) else enumerate(holder):
            yield holder, key, each
            if isinstance(each, dict | list):
                pending.append(each)


def _nested(value, key, depth, chance):
    in_lists = chance.random() < 0.5
    for _ in range(depth):
        value = [value] if in_lists else {str(key): value}
    return value
