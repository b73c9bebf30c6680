"""Marks that are easy to miss, in each format that has them."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from reportlab.pdfgen.canvas import Canvas

from knowledge.readers import read_document
from tests.knowledge.readers.files import saved, text_of, workbook
from tests.knowledge.readers.test_other_formats import ROWS, opendocument

PIECES = ["The cap is $200", "1", " or 10", "-3", " for ", "55", " days"]
"""Every other one is raised."""


def marked(template):
    return "".join(template % text if at % 2 else text for at, text in enumerate(PIECES))


def word():
    document = docx.Document()
    paragraph = document.add_paragraph()
    for run in [paragraph.add_run(text) for text in PIECES][1::2]:
        run._r.get_or_add_rPr().append(parse_xml(f'<w:position {nsdecls("w")} w:val="2"/>'))
    return saved(document)


def printed(size):
    canvas = Canvas(io.BytesIO())
    line = canvas.beginText(72, 700)
    for at, text in enumerate(PIECES):
        line.setRise(1.2 * (at % 2))
        line.setFont("Helvetica", size if at in {1, 3} else 11)
        line.textOut(text)
    canvas.drawText(line)
    return canvas.getpdfdata()


FILES = {
    "a.docx": word(),
    "a.rtf": r"{\rtf1 " + marked(r"{\up2 %s}") + "}",
    "a.html": "<p>" + marked('<span style="position:relative;top:-1pt">%s</span>'),
    "sheet.html": "<style>span {vertical-align: 2px}</style><p>" + marked("<span>%s</span>"),
    "a.odt": opendocument(
        "<text><p>" + marked('<span style-name="nudged">%s</span>') + "</p></text>"
    ),
    "a.pdf": printed(11),
    "smaller.pdf": printed(7),
}


@pytest.mark.parametrize("name", FILES)
def test_a_mark_that_is_raised_by_a_point_stays_apart_from_its_number(name):
    assert text_of(name, FILES[name]) == "The cap is $200¹ or 10⁻³ for 55 days"


@pytest.mark.parametrize("strikes", [True, False])
def test_a_rule_that_may_strike_out_cells_is_named(strikes):
    book = workbook([["Item", "Fee"], ["Van", 25]])
    rule = FormulaRule(["B2>9"], font=Font(strike=strikes, bold=True))
    book.active.conditional_formatting.add("B2", rule)
    rule = f'<format><condition apply-style-name="{"old" if strikes else "up"}"/></format>'
    sheet = f'<table name="Sheet">{ROWS}<conditional-formats>{rule}</conditional-formats></table>'
    for content in (saved(book), opendocument(f"<spreadsheet>{sheet}</spreadsheet>")):
        warnings = read_document("a.xlsx", content).warnings
        assert (
            warnings == ("cells that a rule strikes out read as current (sheet Sheet)",) * strikes
        )
