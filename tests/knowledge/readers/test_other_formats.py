"""Each format has the same traps: a superscript, struck and hidden text, and a merged cell."""

import io
import struct
from email.message import EmailMessage

import pytest

from knowledge.document import Unreadable
from knowledge.readers import HAS_OCR, read_document
from tests.knowledge.readers.files import brief, compound_file, text_of, zipped

READ = "# Policy/$200¹, ~~14~~ 30 days/Item,Boss,Staff=Meals,60,60"
PAGE = """<h1>Policy</h1><p>$200<sup>1</sup>, <s>14</s>30 days<span class="draft">SECRET</span></p>
<table><tr><td>Item</td><td>Boss</td><td>Staff</td></tr>
<tr><td>Meals</td><td colspan="2">60</td></tr></table>"""
STYLE = ".draft {display: none}"
RTF = rb"""{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\stylesheet{\s1 heading 1;}}{\header SECRET}
\pard\s1 Policy\par\pard $200{\super 1}, {\strike 14}30 days{\v SECRET}{\deleted 9}
{\*\annotation SECRET}\par
\trowd\cellx1000\cellx2000\cellx3000\intbl Item\cell Boss\cell Staff\cell\row
\trowd\cellx1015\cellx3000\intbl Meals\cell 60\cell\row}"""
ASCIIDOC = """= Policy
:days: 30
// SECRET

$200^1^, [.line-through]#14# {days} days

[cols="3*"]
|===
|Item |Boss |Staff
|Meals
2+|60
|===
"""
STYLES = """
<style name="up"><text-properties text-position="super 58%"/></style>
<style name="nudged"><text-properties text-position="9% 100%"/></style>
<style name="old"><text-properties text-line-through-style="solid"/></style>
<font-face name="Symbol1" font-family="Symbol"/>
<style name="sign"><text-properties font-name="Symbol1"/></style>
<style name="gone"><properties display="none" visibility="hidden"/></style>"""
LINE = """<p>$200<span style-name="up">1</span>, <span style-name="old">14</span>30 days<span
style-name="gone">SECRET</span><annotation><p>SECRET</p></annotation></p>"""


def row(*cells, attributes=""):
    return f"<table-row {attributes}>{''.join(cells)}</table-row>"


def cell(text, attributes=""):
    return f"<table-cell {attributes}><p>{text}</p></table-cell>"


MERGED = cell(60, 'number-columns-spanned="2"') + "<covered-table-cell/>"
ROWS = row(*map(cell, ("Item", "Boss", "Staff"))) + row(cell("Meals"), MERGED)


def opendocument(body, **objects):
    content = (
        f'<d xmlns="urn:d"><automatic-styles>{STYLES}</automatic-styles><body>{body}</body></d>'
    )
    parts = {f"{name}/content.xml": xml for name, xml in objects.items()}
    return zipped({"content.xml": content, "META-INF/manifest.xml": "<manifest/>"} | parts)


def epub():
    items = '<item id="a" href="a%20b.xhtml"/><item id="s" href="s.css"/><itemref idref="a"/>'
    return zipped(
        {
            "META-INF/container.xml": '<c><rootfile full-path="book/list.opf"/></c>',
            "book/list.opf": f"<package>{items}</package>",
            "book/a b.xhtml": f"<html><head><title/></head><body>{PAGE}</body></html>",
            "book/s.css": STYLE,
        }
    )


def mail(page=PAGE, **headers):
    message = EmailMessage()
    message.set_content(f"<style>{STYLE}</style>{page}", subtype="html")
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    return message


def outlook_mail():
    texts = {0x0037: "Policy", 0x1013: f"<style>{STYLE}</style>{PAGE.partition('</h1>')[2]}"}
    streams = {f"__substg1.0_{tag:04X}001F": t.encode("utf-16-le") for tag, t in texts.items()}
    listing = b"".join(
        struct.pack("<HHIQ", 0x1F, tag, 6, 2 * len(t) + 2) for tag, t in texts.items()
    )
    return compound_file({**streams, "__properties_version1.0": bytes(32) + listing})


FILES = {
    "a.rtf": RTF,
    "exported.doc": RTF,
    "a.adoc": ASCIIDOC,
    "a.epub": epub(),
    "a.eml": mail(PAGE.partition("</h1>")[2], Subject="Policy", Bcc="x@example.com").as_bytes(),
    "a.msg": outlook_mail(),
    "a.mht": mail(Content_Location="https://example.com/").as_bytes(),
    "from-a-wiki.doc": mail(Content_Location="https://example.com/").as_bytes(),
    "a.odt": opendocument(f"<text><h>Policy</h>{LINE}<table>{ROWS}</table></text>"),
    "a.odp": opendocument(
        f"""<presentation><page><frame y="9cm"><table>{ROWS}</table></frame>
        <frame y="3cm">{LINE}</frame><frame class="title"><p>Policy</p></frame>
        <notes><p>SECRET</p></notes></page>
        <page style-name="gone"><frame><p>SECRET</p></frame></page></presentation>"""
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_reads_as_it_looks(name):
    assert brief(text_of(name, FILES[name])) == READ


def test_an_opendocument_workbook():
    hidden = row(cell("SECRET"), attributes='visibility="filter"')
    empty = row("<table-cell/>", attributes='number-rows-repeated="1048000"')
    sheets = f"""<spreadsheet><table name="Rates">{ROWS}{hidden}{empty}</table>
        <table name="Pay" style-name="gone">{row(cell("SECRET"))}</table></spreadsheet>"""
    document = read_document("a.ods", opendocument(sheets))
    assert [brief(part.text) for part in document.parts] == ["Item,Boss,Staff=Meals,60,60"]
    assert document.warnings[0].endswith("row 3 of sheet Rates; sheet Pay")


def test_rtf_in_chinese_with_fields_and_symbols():
    written = rb"""{\rtf1\ansi\ansicpg936{\fonttbl{\f0\fcharset134 SimSun;}
{\f1\fcharset2 Wingdings;}}
\f0\'c4\'ea\u20551?{\f1\'fc}{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\ffres1}}}{\fldrslt}}
{\field{\*\fldinst HYPERLINK "https://example.com"}{\fldrslt here}}}"""
    assert text_of("a.rtf", written) == "年假✓☒[here](https://example.com)"


def test_restructured_text_reads_no_other_file(tmp_path):
    (secret := tmp_path / "other.txt").write_text("SECRET")
    written = f"""Policy\n======\n\n.. SECRET\n\n$200\\ :sup:`1`\n\n.. include:: {secret}\n
.. only:: staff\n\n   Ten days\n\n==== ==\nItem No\n==== ==\nLyon 90\n==== ==\n"""
    text = brief(text_of("a.rst", written))
    assert text.startswith("# Policy/$200¹/") and text.endswith("Item,No=Lyon,90")
    assert "Ten days" in text and "SECRET" not in text
    assert "SECRET" not in text_of("a.rst", f".. raw:: html\n   :file: {secret}\n")


def test_the_attachments_of_a_mail_are_read_or_named():
    message = mail("See the files", Subject="Rates")
    for name, content in {"rates.csv": b"a,b\n1,2", "old.zip": b"PK", "logo.png": b"x"}.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    document = read_document("a.eml", message.as_bytes())
    assert brief(document.parts[0].text) == "# Rates/See the files/# rates.csv/a,b=1,2"
    assert "old.zip" in document.warnings[0] and "logo" not in document.warnings[0]


@pytest.mark.skipif(not HAS_OCR, reason="needs the ocr extra")
def test_a_picture_is_read_with_ocr():
    from PIL import Image, ImageDraw

    picture = Image.new("RGBA", (700, 200))
    ImageDraw.Draw(picture).text((40, 80), "Refunds take 14 days", "black", font_size=32)
    picture.save(buffer := io.BytesIO(), "PNG")
    assert text_of("a.PNG", buffer.getvalue()) == "Refunds take 14 days"


def attached(*parts):
    message = EmailMessage()
    message["Subject"] = "Rates"
    message.set_content("The cap is 12 \n00", params={"format": "flowed", "delsp": "yes"})
    for content, options in parts:
        message.add_attachment(content, **options)
    return message.as_bytes()


GUIDE = """:draft!:
ifdef::draft[]
SECRET
endif::[]
ifndef::draft[H~2~O costs 200footnote:[Net.], not [line-through]*12*.]

[comment]
SECRET

[comment]
--
SECRET

SECRET
--

Steps
-----

[start=4]
. Queue

. Pay
.. cash

[cols="1,1"]
.Prices
|===
|Dish
|Cost
2*|none
|===
include::more.adoc[]
"""
FORM = """<text><p><span style-name="sign">£</span> 5 <fieldmark type="x.FORMDROPDOWN">
<param name="Dropdown_ListEntry" value="kg"/><param name="Dropdown_ListEntry" value="t"/>
<param name="Dropdown_Selected" value="1"/></fieldmark></p>
<p>SECRET<hidden-paragraph is-hidden="true"/></p><p><frame><object-ole/></frame></p></text>"""
CONDITIONS = """:level: 10
:region: eu
:area: {region}
ifeval::[{level} > 9]
ifeval::["{area}" != "eu"]
SECRET
endif::[]
Fee 25footnote:[Net of
tax.]
endif::[]
ifeval::[{level} <= 9]
SECRET
ifeval::[1 == 1]
SECRET
endif::[]
endif::[]
"""
CHART = """<d><automatic-styles><style name="a" data-style-name="share"/>
<style name="b" data-style-name="any"/><style name="y" data-style-name="debt"/>
<percentage-style name="share"><number decimal-places="1"/><text>%</text></percentage-style>
<number-style name="any"><number/></number-style>
<currency-style name="cost"><currency-symbol>€</currency-symbol>
<number decimal-places="0" grouping="true"/></currency-style>
<currency-style name="debt"><text>(</text><number decimal-places="0"/><text>)</text>
<map apply-style-name="cost"/></currency-style></automatic-styles><body><chart><chart>
<axis name="primary-x" axis-type="date"><categories cell-range-address="local-table.$A$2:.$A$3"/>
</axis><axis name="primary-y" style-name="y"/>
<series style-name="a" values-cell-range-address="local-table.$B$2:.$B$3"/>
<series style-name="b" values-cell-range-address="Table1.C2:Table1.C3"/>
<table><table-rows>{}</table-rows></table></chart></chart></body></d>""".format(
    row(*map(cell, ("Day", "Share", "Cost")))
    + row(
        *(cell("", f'value="{n}"') for n in (46023, 0.25)),
        '<table-cell value="1200.4"><g><desc>Table1.C2:Table1.C3</desc></g></table-cell>',
    )
    + row(*(cell("", f'value="{n}"') for n in (46024, "NaN", -3)))
)
OBJECTS = """<text><p>Take<frame anchor-type="as-char"><object href="./half/"/></frame>off
<frame anchor-type="as-char"><object href="./chart"/></frame></p></text>"""
HALF = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
FROM_WORD = """<p>200<span style="position:relative;top:-4.0pt">1</span>
<span style="font-size:0">SECRET</span><a class="msocomanchor">[A1]</a></p>
<div style="max-height:0;overflow:hidden">SECRET</div>
<div style="mso-element:comment-list">SECRET</div>
<table><tr><th>Plan<th>May<th>June<tr><td>A<td style="visibility:hidden">SECRET<td>2</table>
<table><tr><td><td>Share<tr><td>North<td>5</table>"""


@pytest.mark.parametrize(
    ("name", "content", "read", "warning"),
    [
        (
            "a.adoc",
            GUIDE.encode(),
            "H₂O costs 200 (Net.), not ~~12~~./## Steps/4. Queue/5. Pay/  a. cash/Prices/"
            "Dish,Cost=none,none/include::more.adoc[]",
            "files that it includes",
        ),
        (
            "a.rst",
            b".. role:: strike\n\n:strike:`30` 40\n\n.. todo:: SECRET\n\n.. raw:: html\n\n   <p>7",
            "~~30~~ 40/7",
            "",
        ),
        (
            "a.xhtml",
            b'40<a epub:type="noteref">2</a> or 60 <span epub:type="pagebreak">18</span>days',
            "40² or 60 days",
            "",
        ),
        ("a.adoc", CONDITIONS.encode(), "Fee 25 (Net of tax.)", ""),
        ("a.adoc", b'Fee\nifeval::["{site}" != "x"]\nSECRET\nendif::[]', "Fee", "ifeval"),
        ("a.rst", "b. Zu\u0308rich\nc. Lyon".encode(), "b. Zürich/c. Lyon", ""),
        ("a.rtf", rb"{\rtf1\ansi\ansicpg10000 Z\'9frich}", "Zürich", ""),
        (
            "a.odt",
            opendocument(OBJECTS, chart=CHART, half=HALF),
            "Take  1/2  off/Day,Share,Cost=2026-01-01,25.0%,€1,200/2026-01-02,,(3)",
            "",
        ),
        ("a.odt", opendocument(FORM), "≤ 5 t", "embedded objects"),
        ("a.html", FROM_WORD.encode(), "200¹/Plan,May,June=A,,2/,Share=North,5", ""),
        (
            "a.rtf",
            rb"{\rtf1\deff1{\fonttbl{\f0 Wingdings;}{\f1 Arial;}}12{\dn6 7}\f0\'fc\plain 5\page 6 "
            rb"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl kg}{\*\ffl t}}}}}",
            "12₇✓5/6 t",
            "its end is missing",
        ),
        (
            "a.eml",
            attached(("It goes on.", {"disposition": "inline"}), ("x", {"subtype": "calendar"})),
            "# Rates/The cap is 1200/It goes on.",
            "attachment.ics",
        ),
        (
            "cut.eml",
            attached(("Fee 25", {}))[:-20].rpartition(b"--")[0],
            "# Rates/The cap is 1200/Fee 25",
            "its end is missing",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and value[:2] in {"a.", "cu"} else "",
)
def test_what_only_one_format_has_is_read_or_named(name, content, read, warning):
    document = read_document(name, content)
    assert brief(document.parts[0].text) == read
    assert [warning in one for one in document.warnings] == [True] * bool(warning)


def test_an_outlook_mail_that_is_cut_short_is_refused():
    with pytest.raises(Unreadable, match="damaged"):
        read_document("a.msg", outlook_mail()[:16500])


def test_what_the_master_of_an_opendocument_presentation_draws():
    master = """<master-styles><master-page name="m"><frame><p>Net prices</p></frame>
        <frame class="outline"><p>SECRET</p></frame></master-page></master-styles><styles>
        <style name="bare"><properties background-objects-visible="false"/></style></styles>"""
    pages = "".join(
        f'<page master-page-name="m" style-name="{style}"><frame><p>{style}</p></frame></page>'
        for style in ("bare", "first", "second")
    )
    parts = {"styles.xml": f"<d>{master}</d>", "META-INF/manifest.xml": "<manifest/>"}
    parts["content.xml"] = f"<d><body><presentation>{pages}</presentation></body></d>"
    document = read_document("a.odp", zipped(parts))
    assert [brief(part.text) for part in document.parts] == ["bare", "first/Net prices", "second"]
