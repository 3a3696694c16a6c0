import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.yaml_file import MAX_FILE_BYTES, read_mapping

PLAIN = "viewer:\n  max_rate: 1e-3\n  name: Zoë\n"


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("  ", "\t").replace(": ", ":\t").encode(),
        PLAIN.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        PLAIN.replace("1e-3", '"1e-3"').encode(),
        PLAIN.replace("viewer", "Viewer").replace("max_rate", "MAX-RATE").encode(),
    ],
    ids=["bom", "utf-16", "crlf", "tabs", "pasted", "quoted", "case"],
)
def test_other_ways_of_saving_read_the_same(tmp_path, data):
    path = tmp_path / "réglages du labo.yaml"
    path.write_bytes(data)
    assert read_mapping(path) == {"viewer": {"max_rate": "1e-3", "name": "Zoë"}}


def alias_bomb():
    lines = ["a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]"]
    lines += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]" for n in range(1, 12)]
    return "\n".join(lines).encode()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a: 1\nb: 2\nA: 3\n", "line 3: 'a' is given twice"),
        (b"a: [1\nb: 2\n", "line 2"),
        (b"a:\n  b: 1\n\tc: 2\n", "line 3: the indentation mixes tabs"),
        (b"- 1\n", "not a set of settings"),
        (b"a: Zo\xeb\n", "not UTF-8"),
        (b"a: \0\n", "plain text"),
        (b"a: &a [*a]\n", "plain text"),
        (b"#" * (MAX_FILE_BYTES + 1), "256 KiB"),
        (alias_bomb(), "expands"),
    ],
    ids=["twice", "syntax", "tabs", "list", "latin-1", "binary", "loop", "large", "aliases"],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, data, cause):
    path = tmp_path / "lab.yaml"
    path.write_bytes(data)
    with pytest.raises(LapsimError, match=cause) as error:
        read_mapping(path)
    assert str(error.value).startswith(str(path))
    assert "\n" not in str(error.value)
