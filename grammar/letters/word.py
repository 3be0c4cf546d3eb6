"""Gets the text of a Word document as its reader sees it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile
from zlib import error as Corrupt

from grammar.diagnostic import CttError
from grammar.text import MAX_BYTES

_MARKS = {"noBreakHyphen": "-", "tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "sym": "\ufffd"}
_AROUND = re.compile(r"word/(?:header\d*|footer\d*|footnotes|endnotes|comments)\.xml")
_OBJECTS = {"blip": "a picture", "imagedata": "a picture", "object": "an embedded file", "altChunk": "an embedded file"}
_OBJECTS |= {"chart": "a chart", "relIds": "a diagram"}


@dataclass
class Document:
    text: str = ""
    around: list[str] = field(default_factory=list)
    """Each header and footer, and its notes and comments."""
    hidden: str = ""
    """Text that is hidden, white or struck out."""
    objects: dict[str, None] = field(default_factory=dict)


def read_document(data: bytes) -> Document:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > 20 * MAX_BYTES:
                raise CttError("this document unpacks to more than a letter could hold")
            names = archive.namelist()
            styles = fromstring(archive.read("word/styles.xml")) if "word/styles.xml" in names else Element("none")
            reader = _Reader({_value(style, "styleId") for style in styles if _hides(style.find("{*}rPr"))})
            main = min(name for name in names if re.fullmatch(r"word/document\d*\.xml", name))
            text, *around = (
                reader.text(fromstring(archive.read(name))) for name in (main, *filter(_AROUND.fullmatch, names))
            )
    except (BadZipFile, Corrupt, ParseError, ValueError, OSError, RuntimeError, EOFError):
        hint = "save it again as .docx, or as plain text"
        raise CttError("this is not a readable Word document", help=hint) from None
    reader.document.text, reader.document.around = text, [*dict.fromkeys(around)]
    return reader.document


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _value(element: Element, attribute: str = "val") -> str:
    return next((value for name, value in element.attrib.items() if name.rpartition("}")[2] == attribute), "")


def _hides(properties: Element | None) -> bool:
    return any(
        _name(each) in ("vanish", "strike", "dstrike")
        and _value(each) not in ("0", "false", "off")
        or _name(each) == "color"
        and _value(each).upper() == "FFFFFF"
        for each in (() if properties is None else properties)
    )


class _Reader:
    def __init__(self, hidden_styles: set[str]) -> None:
        self.document, self._hidden_styles = Document(), hidden_styles

    def text(self, root: Element) -> str:
        return "".join(self._pieces(root, False))

    def _pieces(self, element: Element, hidden: bool) -> Iterator[str]:
        """A text box is stored twice, the second time as a fallback for old programs."""
        name = _name(element)
        if name in ("Fallback", "instrText", "delInstrText", "pPr", "rPr", "moveFrom"):
            return
        if name in _OBJECTS:
            self.document.objects[_OBJECTS[name]] = None
        styles = (*element.findall("{*}rPr/{*}rStyle"), *element.findall("{*}pPr/{*}pStyle"))
        hidden = hidden or name == "del" or _hides(element.find("{*}rPr"))
        hidden = hidden or any(_value(style) in self._hidden_styles for style in styles)
        text = element.text or "" if name in ("t", "delText") else _MARKS.get(name, "")
        text += f"{_value(element, 'string')}\n" if name == "textpath" else ""
        if hidden:
            self.document.hidden += text
        elif text:
            yield text
        if name == "txbxContent":
            yield "\n\n"
        for child in element:
            yield from self._pieces(child, hidden)
        if name == "p":
            yield "\n\n"
