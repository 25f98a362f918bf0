"""The quick way to drop comments and docstrings, against Python's own parser."""

import ast
import io
import tokenize

from ontotail.launch.code import code_only
from ontotail.launch.paths import LIBRARY

LAYOUT = (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)


def words(source, skipped=()):
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return [x.string for x in tokens if x.type not in LAYOUT and x.start not in skipped]


def test_only_comments_and_docstrings_are_dropped():
    for path in LIBRARY.rglob("*.py"):
        source, code = path.read_text(), code_only(path)
        docstrings = {
            (node.lineno, node.col_offset)
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)
        }
        assert words(code) == words(source, docstrings), path


def test_a_hash_sign_in_a_string_and_a_triple_quoted_value_are_code(write):
    code = 'x = "a # b"\ny = f(\n    """c # d"""\n)'
    assert code_only(write(f'"""It\'s."""\n\n# It\'s.\n{code}  # "\n')) == code
