import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khichdi.errors import KhichdiError
from khichdi.model.languages import LANGUAGE_NAMES
from khichdi.worker.pairfiles import Format, read_rows, write_rows
from khichdi.worker.pairfiles.rows import checked

PAIRS = [("kya scene hai, bhai", "What's up, bro?"), ("मुझे नींद आ रही है", "I'm sleepy.")]
CSV = 'source,target\n"kya scene hai, bhai","What\'s up, bro?"\nमुझे नींद आ रही है,I\'m sleepy.\n'
BARE = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
TMX = """<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx version="1.4"><body>
<tu><tuv xml:lang="EN-GB"><seg>What's up, <bpt i="1">&lt;b></bpt>bro?</seg></tuv><tuv xml:lang="hi-Latn"><seg>kya scene hai, bhai</seg></tuv></tu>
<tu><tuv lang="hi_IN"><seg>मुझे नींद आ रही है</seg></tuv><tuv lang="en"><seg>I'm sleepy.</seg></tuv></tu>
</body></tmx>"""  # noqa: E501


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")

    def read(name, content, encoding="utf-8-sig", language="en"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_rows(folder / name, Format.of(folder / name), encoding, list(LANGUAGE_NAMES), language)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", CSV),
        ("EXCEL.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("mac.csv", CSV.replace("\n", "\r")),
        ("titled.csv", "Our slang, January\n,,\n" + CSV.replace("\n", ",,\n\n")),
        ("european.csv", "sep=;\n No. ; Source Text ; TARGET \n" + "".join(f"1;{s};{t}\n" for s, t in PAIRS)),
        ("swapped.tsv", "English\tHinglish (as typed)\n" + "".join(f"{t}\t{s}\n" for s, t in PAIRS)),
        ("bare.txt", BARE),
        ("keys.jsonl", "\n".join(f'{{"id": 1, "Source": "{s}", "translation": "{t}"}}\r\n' for s, t in PAIRS)),
        ("memory.tmx", TMX),
    ],
)
def test_files_as_people_save_them(read, name, content):
    assert [(row["source"], row["target"]) for row in read(name, content)] == PAIRS


def test_another_encoding_is_named_or_refused(read):
    assert read("a.csv", CSV.encode("utf-16"), "utf-16") == read("b.csv", CSV)
    with pytest.raises(KhichdiError, match="--encoding"):
        read("a.csv", CSV.encode("utf-16"))


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("a.csv", CSV + "\nadhoora,\n", "Line 5: The sentence has no translation"),
        ("a.csv", CSV + "haan, bhai,Yes, bro\n", "Line 4: It has more cells"),
        ("a.csv", CSV + '"khula,open\nband,shut\n', "Line 4: Its quotes"),
        ("a.csv", "hindi,hinglish,english\na,b,c\n", "Line 1: Both 'hindi' and 'hinglish'"),
        ("a.csv", "source,target,language\nkya,quoi,fr\n", "Line 2: This model translates into en"),
        ("a.tsv", "".join(f"{t}\t{s}\n" for s, t in PAIRS), "No header"),
        (
            "a.jsonl",
            '{"source": "a", "target": "b"}\n{"source": 1, "target": "b"}\n{',
            "Line 2: The source is not text.\nLine 3",
        ),
        ("a.tmx", TMX.replace('"en"', '"fr"'), "Line 3: The unit needs"),
        ("a.tmx", TMX[:-9], "Line 4: It is not valid XML"),
        ("a.xlsx", "", "--format"),
        ("a.csv", "source,target\n", "holds no pairs"),
    ],
)
def test_a_fault_is_named(read, name, content, fault):
    with pytest.raises(KhichdiError, match=fault):
        read(name, content)


def test_tmx_reads_no_other_file(read, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "file://{tmp_path}/secret">]>'
    assert "hidden" not in str(
        read("a.tmx", TMX.replace('<!DOCTYPE tmx SYSTEM "tmx14.dtd">', doctype).replace("sleepy", "&e;"))
    )


texts = st.text("ab='+-@\"\t\n,;<&1 😀", min_size=1, max_size=8).map(str.strip).filter(bool)
records = st.fixed_dictionaries({"source": texts, "target": texts}) | st.fixed_dictionaries(
    {"word": texts, "meaning": texts, "example": texts}
)


@given(st.lists(records, min_size=1, max_size=4), st.sampled_from(Format), st.sampled_from(["chat", "import"]))
def test_an_export_imports_as_it_was(read, found, format, origin):
    rows = [checked(record | {"origin": origin}, ["en"]) for record in found]
    write_rows(rows, format, file := io.BytesIO())
    assert read(f"a.{format}", file.getvalue()) == rows


@pytest.mark.parametrize("format", Format)
def test_an_export_keeps_each_rows_direction(read, format):
    found = [
        {"source": "See you tomorrow", "target": "कल मिलते हैं", "language": "Hindi"},
        {"source": "उद्या भेटू", "target": "kal milte hain", "language": "HI-LATN"},
        {"word": "कल", "meaning": "उद्या", "language": "mr"},
        {"source": "उद्या भेटू", "target": "See you tomorrow"},
    ]
    write_rows(rows := [checked(record, list(LANGUAGE_NAMES)) for record in found], format, file := io.BytesIO())
    assert read(f"a.{format}", file.getvalue()) == rows


def test_a_file_into_another_language_needs_saying_so(read):
    content = "source,target\nSee you tomorrow,कल मिलते हैं\n"
    assert read("a.csv", content, language="hi")[0]["language"] == "hi"
    with pytest.raises(KhichdiError, match="Line 2: A translation into English needs Latin letters"):
        read("a.csv", content)


@pytest.mark.parametrize("cell", ["=1+1", "+91 bhai", "-kya", "@ravi aao", "007", "1/2"])
def test_an_exported_cell_stays_text(cell):
    write_rows([checked({"source": cell, "target": "x"}, ["en"])], Format.CSV, file := io.BytesIO())
    assert list(csv.reader(io.StringIO(file.getvalue().decode())))[1][0] == f"'{cell}"
