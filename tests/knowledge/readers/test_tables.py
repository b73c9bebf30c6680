import csv
import io
import tracemalloc
from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from knowledge.document import Unreadable
from knowledge.readers import read_document
from knowledge.readers.number_formats import formatter
from knowledge.readers.tables import read_sheets
from tests.knowledge.readers.files import brief, saved, text_of, with_part, workbook

TABLE = [["用户ID", "特征", "时间"], ["007", "养猫, 两室", "2026-11"], ["008", "", "2026-12"]]
CLEAN = '用户ID,特征,时间\n007,"养猫, 两室",2026-11\n008,,2026-12\n'
SEMICOLONS = "用户ID;特征;时间\r\n007;养猫, 两室;2026-11\r\n008;;2026-12"


def cells(name, content):
    (sheet,) = read_sheets(name, content.encode() if isinstance(content, str) else content)
    return [sheet.header, *(row.cells for row in sheet.rows)]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "gbk", "utf-16")),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        "sep=:\n" + SEMICOLONS.replace(";", ":"),
        "Usage, by month\n\n" + SEMICOLONS,
        "Usage,,\nExported:,2026-12-01,\n" + CLEAN,
        "From,2026-11-01,2026-12-31\n\n" + CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(", ", ",\xa0").replace("007", "007\u200b"),
        "Who,,When\n" + CLEAN,
        CLEAN.replace("\n", ",,\n,,,,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        CLEAN.replace("007,", '="007", '),
        CLEAN.replace("008", "用户ID,特征,时间\n008"),
        saved(workbook([["Usage"], [], *([None, *row] for row in TABLE)], merges=["A1:D1"])),
        "<html><table>" + "".join("<tr><td>" + "<td>".join(row) for row in TABLE),
    ],
    ids=lambda content: "",  # Numbered. A workbook's bytes differ between workers.
)
@pytest.mark.parametrize("name", ["a.csv", "A.XLS"])
def test_as_people_save_it(name, content):
    assert cells(name, content) == TABLE


def test_rows_keep_their_numbers_and_titles_are_set_apart():
    (sheet,) = read_sheets("a.csv", b'Usage\n\nid,note,\n1,"two\nlines"\n\n2,b,extra\n')
    assert (sheet.titles, sheet.header) == (["Usage"], ["id", "note", ""])
    assert sheet.rows == [(4, ["1", "two\nlines", ""]), (6, ["2", "b", "extra"])]


@pytest.mark.parametrize(
    "rows",
    [
        [["", "2025", "2026"], ["Sales", "1", "2"], ["Cost", "n/a", "n/a"]],
        [["name", "city", ""], ["Ann", "Lyon", "moved"], ["Bo", "Xi'an", ""]],
        [["name"], ["Ann"]],
    ],
)
def test_a_header_is_not_mistaken_for_a_title(rows):
    assert cells("a.csv", "\n".join(map(",".join, rows))) == rows


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.text('a1,;"\n |', max_size=6), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_writes_comes_back(values, separator):
    rows = [["id", "x", "y"], *([str(n), *map(str.strip, row)] for n, row in enumerate(values))]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    assert cells("a.csv", buffer.getvalue()) == rows


@pytest.mark.parametrize("rest", ["2,b\n3,c\n", '2,"b"\n3,c\n'])
def test_a_stray_quotation_mark_is_named(rest):
    with pytest.raises(Unreadable, match="line 2 opens a quotation mark"):
        cells("a.csv", f'id,note\n1,"open\n{rest}')


VALUES = [
    (date(2026, 11, 1), 'yyyy"年"m"月"', "2026-11-01"),
    (date(2026, 11, 1), "mm-dd-yy", "2026-11-01"),
    (datetime.fromisoformat("2026-11-01 09:30"), "m/d/yy h:mm", "2026-11-01 09:30:00"),
    (time(9, 30), "h:mm", "09:30:00"),
    (0.857, "0.0%", "85.7%"),
    (7, "00000", "00007"),
    ("007", "@", "007"),
    (13800138000, "General", "13800138000"),
    (0.1 + 0.2, "General", "0.3"),
    (1200.5, '[Red]#,##0.00 "days"', "1200.50 days"),
    (True, "General", "TRUE"),
]


@pytest.mark.parametrize("from_1904", [False, True])
def test_values_in_xlsx(from_1904):
    values = [*VALUES, (timedelta(hours=26), "[h]:mm", "26:00:00")]
    formats = {f"A{n}": code for n, (_, code, _) in enumerate(values, 2)}
    book = workbook([["value"], *([value] for value, _, _ in values)], formats=formats)
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    assert cells("a.xlsx", saved(book))[1:] == [[text] for _, _, text in values]


def test_values_in_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Usage")
    sheet.write(0, 0, "team"), sheet.write(0, 1, "value")
    sheet.write_merge(1, len(VALUES), 0, 0, "Lyon")
    for row, (value, code, _) in enumerate(VALUES, 1):
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=code))
    hidden = book.add_sheet("Pay")
    hidden.write(0, 0, "secret")
    hidden.visibility = 1
    assert cells("a.xls", saved(book))[1:] == [["Lyon", text] for _, _, text in VALUES]


def test_merged_cells():
    rows = [
        ["Office", "Q1", None, "Q2", None],
        [None, "Sales", "Cost", "Sales", "Cost"],
        ["Lyon", 1, 2, "closed", None],
        [None, 5, 6, 7, 8],
        ["All in euros"],
    ]
    merges = ["A1:A2", "B1:C1", "D1:E1", "A3:A4", "D3:E3", "A5:XFD5"]
    content = with_part(
        saved(workbook(rows)),
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace(
            b"</sheetData>",
            b"</sheetData><mergeCells>%b</mergeCells>"
            % "".join(f'<mergeCell ref="{area}"/>' for area in merges).encode(),
        ),
    )
    assert cells("a.xlsx", content) == [
        ["Office", "Q1 Sales", "Q1 Cost", "Q2 Sales", "Q2 Cost"],
        ["Lyon", "1", "2", "closed", "closed"],
        ["Lyon", "5", "6", "7", "8"],
        ["All in euros", "", "", "", ""],
    ]


def test_a_document_keeps_the_groups_above_its_columns():
    text = text_of("a.csv", "Home,,Abroad,\nHotel,Meals,Flight,Visa\n1,2,3,4\n")
    assert text.startswith("| Home Hotel | Home Meals | Abroad Flight | Abroad Visa |")


def test_empty_columns_take_no_memory():
    book = workbook([["id", "name"], *([n, "Ann"] for n in range(2000))])
    book.active["XFD1"], book.active["XFD1048576"] = "note", "far"
    book.active["XFC9"].font = Font(bold=True)
    content = saved(book)
    tracemalloc.start()
    rows = cells("a.xlsx", content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (rows[0], rows[2000], rows[-1]) == (
        ["id", "name", "note"],
        ["1999", "Ann", ""],
        ["", "", "far"],
    )
    assert peak < 5 * 2**20


def test_a_document_has_a_part_for_each_visible_sheet():
    book = workbook(
        [["Rates"], ["City", "Hotel"], ["Lyon", 120], [], ["Grade", "Meals"], ["A", 40]]
    )
    book.create_sheet("Empty")
    book.create_sheet("Pay").append(["secret"])
    book["Pay"].sheet_state = "hidden"
    assert [part.sheet for part in read_document("a.xlsx", saved(book)).parts] == ["Sheet"]
    assert text_of("a.xlsx", saved(book)).split("\n\n") == [
        "Rates",
        "| City | Hotel |\n| --- | --- |\n| Lyon | 120 |",
        "| Grade | Meals |\n| --- | --- |\n| A | 40 |",
    ]


STAFF = [["Name", "Salary", "Desk"], ["Ann", 9100, 4], ["Gone", 9200, 5], ["Bo", 9300, 6]]


def hiding_xlsx():
    book = workbook(STAFF)
    book.active.title = "Staff"
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[3].hidden = True
    book.create_sheet("Pay").sheet_state = "veryHidden"
    return saved(book)


def hiding_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Staff")
    for row, values in enumerate(STAFF):
        for column, value in enumerate(values):
            sheet.write(row, column, value)
    sheet.col(1).hidden = sheet.row(2).hidden = book.add_sheet("Pay").visibility = 1
    return saved(book)


def hiding_html():
    rows = "".join("<tr><td>" + "<td>".join(map(str, row)) for row in STAFF)
    rows = rows.replace("<tr><td>Gone", "<tr style='display:none'><td>Gone")
    return f"<table><col><col style='display:none'><col>{rows}".encode()


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (hiding_xlsx, "column B (Salary) of sheet Staff; row 3 of sheet Staff; sheet Pay"),
        (hiding_xls, "column B (Salary) of sheet Staff; row 3 of sheet Staff; sheet Pay"),
        (hiding_html, "column B (Salary); row 3"),
    ],
)
def test_what_a_workbook_hides_is_left_out_and_named(make, named):
    document = read_document("a.xls", make())
    assert [part.text for part in document.parts] == [
        "| Name | Desk |\n| --- | --- |\n| Ann | 4 |\n| Bo | 6 |"
    ]
    assert document.warnings == (f"what it hides is left out: {named}",)


ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
SHOWN = [
    (1234.5, ACCOUNTING, "$1,234.50"),
    (-1234.5, ACCOUNTING, "$(1,234.50)"),
    (0, ACCOUNTING, "$-"),
    (160, r"#,##0.00\ [$€-407]", "160.00 €"),
    (-480, "[$¥-804]#,##0", "-¥480"),
    (-5, "0;[Red]0", "-5"),
    (2.5, "0", "3"),
    (1.005, "0.00", "1.01"),
    (-0.001, "0.0", "0.0"),
    (0.86666, "0%", "87%"),
    (1320, '0" m²"', "1320 m²"),
    (7, 'General" days"', "7 days"),
    (1_250_000, '0.0,,"M"', "1.3M"),
    (12_345, r'0\.0,"万"', "1.2万"),
    (1.5, "# ?/?", "1 1/2"),
    (0.3, "?/8", "2/8"),
    (12_345, "0.00E+00", "1.23E+04"),
    (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
    (3035551234, "[<=9999999]###-####;(###) ###-####", "(303) 555-1234"),
    (0, '"Yes";;"No"', "No"),
    (0.5, "#.0#", "0.5"),
]


def test_numbers_read_as_their_format_shows_them():
    assert [formatter(code, False)(float(n)) for n, code, _ in SHOWN] == [s for _, _, s in SHOWN]


def test_marks_in_cells():
    book = workbook([["a", "b", "c", "d", "e", "f"], [150, "ü", "Form", None, 9100, "x"]])
    sheet = book.active
    sheet["A2"].font, sheet["B2"].font = Font(strike=True), Font(name="Wingdings")
    sheet["C2"].hyperlink, sheet["E2"].number_format = "https://example.com/f", ";;;"
    sheet["D2"] = CellRichText("$200", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    old = xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    for column, name in enumerate("abc"):
        sheet.write(0, column, name)
    sheet.write(1, 0, 150, xlwt.easyxf("font: struck_out on"))
    sheet.write(1, 1, "û", xlwt.easyxf("font: name Wingdings"))
    sheet.write_rich_text(1, 2, ["$200", ("1", xlwt.easyfont("escapement superscript"))])
    assert text_of("a.xlsx", saved(book)).endswith(
        "| ~~150~~ | ✓ | [Form](https://example.com/f) | $200¹ |  | x |"
    )
    assert text_of("a.xls", saved(old)).endswith("| ~~150~~ | ✗ | $200¹ |")


def test_a_text_box_on_a_sheet():
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().insert_textbox("B2", "Rates rise by 4% in May")
    assert text_of("a.xlsx", buffer.getvalue()) == "Rates rise by 4% in May"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (
            "In $,,2026/City,Hotel,Meals/Lyon,9,8//In $,,2025/City,Hotel,Meals/Lyon,7,6",
            "# In $ 2026/City,Hotel,Meals=Lyon,9,8/# In $ 2025/City,Hotel,Meals=Lyon,7,6",
        ),
        (
            "City,2026,2025/Lyon,9,8/City,2024,2023/Lyon,7,6",
            "City,2026,2025=Lyon,9,8/City,2024,2023=Lyon,7,6",
        ),
        (",2026,2025/Lyon,9,8//,2024,2023/Lyon,7,6", ",2026,2025=Lyon,9,8/,2024,2023=Lyon,7,6"),
        ("Name,Team/Ann,HR//Rooms/Room,Use/Oak,Calls", "Name,Team=Ann,HR/Rooms/Room,Use=Oak,Calls"),
        (
            "City,Hotel,,Grade,Days/Lyon,9,,A,25/Oslo,8,,B,20",
            "City,Hotel=Lyon,9/Oslo,8/Grade,Days=A,25/B,20",
        ),
        (
            "City,Hotel,,Meals,Taxi/Lyon,9,,8,7/Oslo,6,,5,4",
            "City,Hotel,Meals,Taxi=Lyon,9,8,7/Oslo,6,5,4",
        ),
        ("City,Hotel/Lyon,9//Oslo,8/Rome,7", "City,Hotel=Lyon,9/Oslo,8/Rome,7"),
        (
            "In $,,2026,,,2025/,In,Out,,In,Out/Lyon,9,8,,7,6",
            "In $,2026 In,2026 Out,2025 In,2025 Out=Lyon,9,8,7,6",
        ),
        ("Column1,Column2/Bill/When,Sum/May,9", "Bill/When,Sum=May,9"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_each_table_of_a_sheet_has_its_own_header(name, written, read):
    rows = [[cell or None for cell in line.split(",")] for line in written.split("/")]
    text = text_of(name, written.replace("/", "\n") if name == "a.csv" else saved(workbook(rows)))
    assert brief(text) == read


def test_a_tick_box_stands_in_the_cell_under_it():
    book = workbook([["Benefit", "Staff"], ["Dental"]])
    book.active["A1"].comment = Comment("Only to have a drawing", "Ann")
    box = b"""<xml><v:shape><v:textbox><div>Yes</div></v:textbox><x:ClientData
        ObjectType="Checkbox"><x:SizeWithCells/><x:Anchor>1, 5, 1, 0, 1, 60, 1, 18</x:Anchor>
        <x:Checked>1</x:Checked></x:ClientData></v:shape></xml>"""
    content = with_part(saved(book), "xl/drawings/commentsDrawing1.vml", lambda _: box)
    assert brief(text_of("a.xlsx", content)) == "Benefit,Staff=Dental,☒ Yes"
