"""TMX 1.4, the translation memory format. A taught word travels in a unit's properties."""

import io
import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, BinaryIO

from lxml import etree

from khichdi.model.checkpoint import Checkpoint
from khichdi.model.detection import Detector
from khichdi.model.messages import Request
from khichdi.model.reading import source_language
from khichdi.worker.pairfiles.rows import BadLineError, Records, Row

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_PROPERTIES = ("word", "meaning", "example", "example_translation", "language", "origin")
_CODES = {"en": "en", "eng": "en", "hi": "hi", "hin": "hi", "mr": "mr", "mar": "mr"}
_NATIVE_CODES = ("bpt", "ept", "it", "ph", "ut")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(content: bytes, language: str) -> Records:
    units = etree.iterparse(io.BytesIO(content), tag="{*}tu", resolve_entities=False, no_network=True)
    try:
        for _, unit in units:
            yield unit.sourceline, _record(unit, language)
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
    detector = Detector(Checkpoint.find(None).detector_path)
    with etree.xmlfile(file, encoding="utf-8") as document:
        document.write_declaration()
        with document.element("tmx", version="1.4"):
            document.write("\n", etree.Element("header", header), "\n")
            with document.element("body"):
                for row in rows:
                    fit = {column: _NOT_IN_XML.sub("\ufffd", text) for column, text in row.items()}
                    document.write("\n", _unit(fit, detector))
    file.write(b"\n")


def _record(unit: Any, language: str) -> dict[str, str]:
    record = {prop.get("type", "").removeprefix("x-"): prop.text or "" for prop in unit.iterfind("{*}prop")}
    record = {name: text for name, text in record.items() if name in _PROPERTIES}
    etree.strip_elements(unit, *(f"{{*}}{tag}" for tag in _NATIVE_CODES), with_tail=False)
    variants = [
        (code, "".join(text for segment in variant.iterfind("{*}seg") for text in segment.itertext()))
        for variant in unit.iterfind("{*}tuv")
        if (code := _code_of(variant.get(_LANGUAGE) or variant.get("lang") or ""))
    ]
    language = record.setdefault("language", language)
    target = next((variant for variant in reversed(variants) if variant[0] == language), None)
    source = next((variant for variant in variants if variant is not target), None)
    if not source or not target:
        raise BadLineError(
            unit.sourceline,
            f"The unit needs a variant in {language}, which --to can change, and another in en, hi, hi-Latn or mr.",
        )
    record["source"], record["target"] = source[1], target[1]
    if (record["source"], record["target"]) == (record.get("word"), record.get("meaning")):
        del record["source"], record["target"]
    return record


def _code_of(tag: str) -> str | None:
    language, *subtags = re.split("[-_]", tag.lower())
    return "hi-Latn" if _CODES.get(language) == "hi" and "latn" in subtags else _CODES.get(language)


def _unit(row: Row, detector: Detector) -> Any:
    unit = etree.Element("tu")
    for name in filter(row.get, _PROPERTIES):
        etree.SubElement(unit, "prop", type=f"x-{name}").text = row[name]
    source, target = row["source"] or row["word"], row["target"] or row["meaning"]
    detected = source_language(Request(source, row["language"]), detector)
    for language, text in ((detected, source), (row["language"], target)):
        etree.SubElement(etree.SubElement(unit, "tuv", {_LANGUAGE: language}), "seg").text = text
    return unit
