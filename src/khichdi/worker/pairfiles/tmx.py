"""TMX 1.4, the translation memory format. A taught word travels in a unit's properties."""

import io
import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, BinaryIO

from lxml import etree

from khichdi.model.romanise import DEVANAGARI_WORD
from khichdi.worker.pairfiles.rows import BadLineError, Records, Row

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_PROPERTIES = ("word", "meaning", "example", "example_translation", "origin")
_NATIVE_CODES = ("bpt", "ept", "it", "ph", "ut")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(content: bytes) -> Records:
    units = etree.iterparse(io.BytesIO(content), tag="{*}tu", resolve_entities=False, no_network=True)
    try:
        for _, unit in units:
            yield unit.sourceline, _record(unit)
            unit.clear()
    except etree.XMLSyntaxError as error:
        raise BadLineError(error.lineno or 1, f"It is not valid XML ({error.msg}).") from None


def write(rows: Iterable[Row], file: BinaryIO) -> None:
    header = {
        "creationtool": "khichdi",
        "creationtoolversion": version("khichdi"),
        "segtype": "block",
        "o-tmf": "khichdi",
    }
    header |= {"adminlang": "en", "srclang": "*all*", "datatype": "plaintext"}
    with etree.xmlfile(file, encoding="utf-8") as document:
        document.write_declaration()
        with document.element("tmx", version="1.4"):
            document.write("\n", etree.Element("header", header), "\n")
            with document.element("body"):
                for row in rows:
                    document.write(
                        "\n", _unit({column: _NOT_IN_XML.sub("\ufffd", text) for column, text in row.items()})
                    )
    file.write(b"\n")


def _record(unit: Any) -> dict[str, str]:
    record = {prop.get("type", "").removeprefix("x-"): prop.text or "" for prop in unit.iterfind("{*}prop")}
    record = {name: text for name, text in record.items() if name in _PROPERTIES}
    etree.strip_elements(unit, *(f"{{*}}{tag}" for tag in _NATIVE_CODES), with_tail=False)
    for variant in unit.iterfind("{*}tuv"):
        language = re.split("[-_]", variant.get(_LANGUAGE) or variant.get("lang") or "")[0].lower()
        if side := {"hi": "source", "hin": "source", "en": "target", "eng": "target"}.get(language):
            record.setdefault(
                side, "".join(text for segment in variant.iterfind("{*}seg") for text in segment.itertext())
            )
    if "source" not in record or "target" not in record:
        raise BadLineError(
            unit.sourceline, "The unit needs one variant in Hindi (hi or hi-Latn) and one in English (en)."
        )
    if (record["source"], record["target"]) == (record.get("word"), record.get("meaning")):
        del record["source"], record["target"]
    return record


def _unit(row: Row) -> Any:
    unit = etree.Element("tu")
    for name in filter(row.get, _PROPERTIES):
        etree.SubElement(unit, "prop", type=f"x-{name}").text = row[name]
    source, target = row["source"] or row["word"], row["target"] or row["meaning"]
    for language, text in (("hi" if DEVANAGARI_WORD.search(source) else "hi-Latn", source), (row["language"], target)):
        etree.SubElement(etree.SubElement(unit, "tuv", {_LANGUAGE: language}), "seg").text = text
    return unit
