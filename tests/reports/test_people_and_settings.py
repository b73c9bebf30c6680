import openpyxl
import pytest

from bot.people.people_file import PeopleFileRow, read_people
from config.errors import SetupError
from config.workspace import Workspace

SETTINGS = "collections:\n  docs:\n    access: open\n    sources:\n      - docs\n"
EVE = PeopleFileRow("eve@example.com", "0042", "Shanghai", frozenset({("slack", "U024BE7LH")}))


def people(root, name):
    (root / "askdesk.yaml").write_text(f"{SETTINGS}people: {name}")
    return read_people(Workspace.load(root))


@pytest.mark.parametrize(
    "header",
    [
        "email,slack,feishu,employee_number,office",
        "Work E-mail,Slack user ID,Lark ID,Employee No.,Location",
        "Email (required),Slack member ID,Feishu open_id,Employee #,Office / 办公室",
        "工作邮箱,Slack ID,飞书 open_id,员工编号,工作地点",
    ],
)
def test_the_people_file_as_people_write_it(tmp_path, header):
    rows = "Eve Ng <Eve@example.com>,@U024BE7LH,N/A,0042,Shanghai\nmailto:bob@example.com,-,N/A,无,"
    (tmp_path / "p.csv").write_text(f"Manager email,{header}\n,{rows}".replace("\nm", "\n,m"))
    assert people(tmp_path, "p.csv") == [EVE, PeopleFileRow("bob@example.com")]


def test_every_sheet_of_the_people_file_counts(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "Ask IT"])
    for name, office in (("eve", "Lyon"), ("bob", "Oslo")):
        sheet = book.create_sheet(office)
        sheet.append(["email", "office"]), sheet.append([f"{name}@example.com", office])
    book.save(tmp_path / "p.xlsx")
    assert [record.office for record in people(tmp_path, "p.xlsx")] == ["Lyon", "Oslo"]
    sheet.append(["eve@example.com", "Oslo"])
    book.save(tmp_path / "p.xlsx")
    with pytest.raises(SetupError, match=r"rows 2 \(Lyon\) and 3 \(Oslo\)"):
        people(tmp_path, "p.xlsx")


def test_settings_and_secrets_as_people_write_them(tmp_path):
    pasted = SETTINGS.replace(" ", "\xa0") + "name:\u3000Help\xa0desk\xa0\n"
    (tmp_path / "askdesk.yaml").write_text(pasted, "utf-8")
    (tmp_path / ".env").write_text("PDF_PASSWORD=Tr4v${el}2026\n")
    workspace = Workspace.load(tmp_path)
    assert workspace.secrets["PDF_PASSWORD"] == "Tr4v${el}2026"
    assert (workspace.settings.name, [*workspace.settings.collections]) == (
        "Help\xa0desk",
        ["docs"],
    )
