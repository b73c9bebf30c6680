import pytest

from knowledge.readers import read_document
from knowledge.text.document_dates import stated_date


@pytest.mark.parametrize(
    ("name", "text", "date"),
    [
        (
            "a.md",
            "---\ndate: 2020-01-05\nlast_reviewed_at: 2025-05-16T17:00Z\n---\nHi",
            "2025-05-16",
        ),
        ("a.md", "# Leave\n\n*Last updated: March 3rd, 2024*", "2024-03-03"),
        ("a.md", "Owner: HR | **Effective date:** 1 Sept 2025", "2025-09-01"),
        ("a.md", "Rules.\n" * 500 + "Revised June 2023", "2023-06"),
        ("a.md", "# 休假制度\n\n（生效日期：2024年3月1日）", "2024-03-01"),
        ("minutes_2022-05-20.md", "We met.", "2022-05-20"),
        ("minutes_2022_05_20.md", "We met.", "2022-05-20"),
        ("ACME_2022_10K.md", "Updated: 31 February 2022. Revised 3 March.", ""),
        ("a.md", "The office closes on 2026-12-24, and was updated 2020-01-01.", ""),
        ("a.md", "Updated: 03/04/2026\nDate: 2026-13-45", ""),
        ("a.csv", "Holiday,Date\n2027-01-01,New Year\n2027-05-01,Labour Day", ""),
    ],
)
def test_a_document_states_its_date(name, text, date):
    assert stated_date(read_document(name, text.encode()), name) == date
