"""Finding a table's layout from its first lines: the separator, any title, and the header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

Names = Mapping[str, Collection[str]]  # for each role, its other headers in `plain_header`'s form
IsData = Callable[[list[str]], bool]  # whether a line's cells are a row, and so cannot be a header

NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_SEPARATORS = "\t;, |"
_LINES_ABOVE_HEADER = 50

csv.field_size_limit(2**31 - 1)  # a line is one cell until the right separator is tried


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]  # the columns' headers, or "1", "2", ... if there is no header
    header: str  # the header's line as written, or empty
    start: int  # how many lines come before the first row


def plain_header(cell: str) -> str:
    """Letters and digits only, in lower case: `Gene ID` becomes `geneid`."""
    return re.sub(r"[\W_]+", "", cell).lower()


def column_named(cell: str, names: Names) -> str:
    """The role that a header names, or an empty string."""
    word = plain_header(cell)
    return next((role for role, others in names.items() if word == role or word in others), "")


def split_line(line: str, separator: str) -> list[str]:
    """One line's stripped cells. Quotation marks that do not enclose a cell are kept as text."""
    if separator == " ":
        line = line.replace("\t", " ").strip()
    if '"' not in line:
        return line.split() if separator == " " else [x.strip() for x in line.split(separator)]
    try:
        return next(strict_rows([line], separator))
    except csv.Error:
        return split_literally(line, separator)


def strict_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    reader = csv.reader(
        map(_unescaped, lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    return ([cell.strip() for cell in cells] for cells in reader)


def _unescaped(line: str) -> str:
    """R's `write.table` escapes a quotation mark with a backslash, where others double it."""
    is_escaped = '\\"' in line and re.fullmatch(r'(?:[^"]|"(?:[^"\\]|\\.)*+")*+', line)
    return line.replace('\\"', '""') if is_escaped else line


def records(lines: list[str]) -> list[str]:
    """Join the lines of a row that has line breaks in a cell. The later ones become empty."""
    joined, odd = list(lines), [at for at, line in enumerate(lines) if line.count('"') % 2]
    for at, end in pairwise(odd):
        opens = re.search(r'(?:^|[\t,; ])"(?:[^"]|"")*+$', joined[at])
        if opens and end - at < 20 and not joined[at].startswith(("#", "!")):
            joined[at : end + 1] = ["".join(lines[at : end + 1])] + [""] * (end - at)
    return joined


def split_literally(line: str, separator: str) -> list[str]:
    """Split at every separator, even one between quotation marks."""
    return [re.sub(r'^"(.*)"$', r"\1", cell.strip()) for cell in line.split(separator)]


def is_remark(cells: Sequence[str]) -> bool:
    """Whether a line is empty or a comment. `#N/A,HP:2` and `#12,3.5` are rows."""
    first = cells[0] if cells else ""
    if first.startswith(("!", "##", "# ")) or first == "#":
        return True
    return (not first or first[0] == "#") and not any(cells[1:])


def find_layout(lines: list[str], names: Names, is_data: IsData | None) -> Layout | None:
    """None if the lines are not a table. It may lack a header only if `is_data` knows its rows."""
    separator = _separator([x for x in lines if not re.match(r'\s*$|"?(!|##|# )', x)], names)
    split = [split_line(line, separator) for line in lines]
    rows = {at: cells for at, cells in enumerate(split) if not is_remark(cells)}
    first_row = next((at for at, cells in rows.items() if is_data and is_data(cells)), len(lines))
    at = _header_line(split[:first_row], rows, names, separator)
    if at is None and first_row == len(lines) and rows:
        return None
    if at is None:
        width = max((len(_trimmed(cells)) for cells in rows.values()), default=0)
        return Layout(separator, [str(place + 1) for place in range(width)], "", first_row)
    header, text = _uncommented(split[at], separator), lines[at].rstrip("\n")
    below = [cells for line, cells in rows.items() if line > at and cells != split[at]]
    return Layout(separator, _aligned(header, below), text, at + 1 + text.count("\n"))


def _separator(lines: list[str], names: Names) -> str:
    """The separator that splits the most lines to about one width, or finds known headers.

    A tab is rarely part of a cell, so any line with one counts. Spaces often are, and count less.
    """

    def support(separator: str) -> tuple[float, bool, int]:
        texts = [line[:2000] if separator in "\t " else line for line in lines]
        if separator == " ":  # the space in `a, b` is only padding
            texts = [re.sub(r" *[,;|\t] *", "_", text) for text in texts]
        rows = [cells for text in texts if len(cells := split_line(text, separator)) > 1]
        widths = Counter(map(len, rows))
        alike = max((widths[x] + widths[x - 1] for x in widths), default=0)
        named = any(column_named(cell, names) for cells in rows[:5] for cell in cells[:20])
        weight = {" ": 0.7, "|": 0.6}.get(separator, 1)
        count = (len(rows) if separator in "\t " else alike) + 2 * (named and separator != " ")
        # Of a comma and a semicolon that do equally well, the one that ends the first cell wins.
        return count * weight, separator == "\t", -len(lines[-1].partition(separator)[0])

    present = [x for x in _SEPARATORS if any(x in line for line in lines)] or ["\t"]
    return max(present, key=support) if len(present) > 1 else present[0]


def _header_line(
    above: list[list[str]], rows: dict[int, list[str]], names: Names, separator: str
) -> int | None:
    """The line that names most roles, or else the first that is as wide as the rows."""
    widths = Counter(len(_trimmed(cells)) for cells in reversed(rows.values()))
    width = max(widths, key=lambda width: (width > 1, widths[width]), default=0)
    best, most, passed = None, -1, 0
    for at, cells in enumerate(above):
        if (passed := passed + (at in rows)) > _LINES_ABOVE_HEADER:
            break
        commented = bool(cells) and cells[0].startswith("#")
        header = _trimmed(_uncommented(cells, separator))
        if len(header) < 2 or cells[0].startswith(("!", "##")):
            continue
        if best is not None and _has_number(header):
            continue
        roles = {role for cell in header if (role := column_named(cell, names))}
        if best is not None and len(roles) == 1 and _recurs(header, rows, names):
            continue
        fits = len(header) >= width - 1 or len(roles) > 1
        if commented:  # NumPy's `# ` header, or eggNOG-mapper's `#query`, lies right above the rows
            following = next((line for line in rows if line > at), 0)
            is_last = not any(map(any, above[at + 1 : following]))
            on_rows = following >= len(above) or _has_number(rows.get(following, []))
            fits = is_last and len(header) >= width - 1 and (on_rows or len(roles) > 1)
        elif separator == " " and len(header) > width:  # a title's words
            fits = len(roles) == len(header)
        if fits and len(roles) > most:
            best, most = at, len(roles)
    return best


def _recurs(line: list[str], rows: dict[int, list[str]], names: Names) -> bool:
    """Whether the word that looks like a header, such as `patient`, is a value of its column."""
    place = next(place for place, cell in enumerate(line) if column_named(cell, names))
    others = (cells for cells in rows.values() if _trimmed(cells) != line)
    return any(cells[place : place + 1] == [line[place]] for cells in others)


def _aligned(header: list[str], rows: list[list[str]]) -> list[str]:
    """A name for each column, allowing for trailing separators and for R's unheaded row names."""
    names = _trimmed(header)
    widths = [len(_trimmed(cells)) for cells in rows]
    if 2 * widths.count(len(names) + 1) > len(rows) and max(widths) == len(names) + 1:
        return ["", *names]
    return header[: max([len(names), *widths])]


def _uncommented(cells: list[str], separator: str) -> list[str]:
    if cells[:1] == ["#"] and separator == " ":
        return cells[1:]
    return [cells[0].lstrip("# "), *cells[1:]] if cells else []


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _has_number(cells: list[str]) -> bool:
    return any(re.fullmatch(NUMBER, cell) for cell in cells)
