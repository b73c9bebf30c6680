import pytest

from agent.phrases.months import Month, month_meant
from agent.phrases.report_requests import month_requested

JANUARY = Month(2027, 1)


@pytest.mark.parametrize(
    ("month", "phrases"),
    [
        (
            "2026-11",
            "2026-11|2026/11|202611|11/2026|2026年11月|２０２６年１１月份|去年11月|十一月|11",
        ),
        ("2026-11", "November|nov.|Nov 2026|for November, 2026|in november last year|上上个月"),
        ("2026-12", "last month|上个月|上月|December|12月|the previous month"),
        ("2027-01", "this month|本月|January|1月|2027-1"),
        ("2026-01", "last January|2026年1月"),
        ("None", "a lost badge|2026-13|13月|2026|0|may I leave|november rain"),
    ],
)
def test_months_as_people_name_them(month, phrases):
    assert dict.fromkeys(phrases.split("|"), month) == {
        p: str(month_meant(p, JANUARY)) for p in phrases.split("|")
    }


@pytest.mark.parametrize(
    ("question", "month"),
    [
        ("生成我上个月的使用报告", "2026-12"),
        ("生成我的使用报告", ""),
        ("请帮我生成一份2026年11月的使用报告，谢谢！", "2026-11"),
        ("给我生成我的 11 月使用报告", "2026-11"),
        ("我上个月用得怎么样？", "2026-12"),
        ("查一下我十月份的使用情况", "2026-10"),
        ("报告2026年11月", "2026-11"),
        ("使用报告", ""),
        ("how did I do in November?", "2026-11"),
        ("How did I do last month", "2026-12"),
        ("Could you please send me my usage report for October 2026?", "2026-10"),
        ("show my November report", "2026-11"),
        ("What’s my usage this month?", "2027-01"),
        ("my report", ""),
        ("generate a usage report", ""),
    ],
)
def test_a_request_for_a_report(question, month):
    phrase = month_requested(question)
    assert (phrase and str(month_meant(phrase, JANUARY))) == month


@pytest.mark.parametrize(
    "question",
    [
        "report a lost badge",
        "how do I file an expense report",
        "where is my expense report for November?",
        "show me Bob's usage report",
        "how did I do in the interview?",
        "how did we do in November?",
        "What is the acceptable usage policy?",
        "怎么提交报销报告？",
        "生成张三的使用报告",
        "我的体检报告在哪里",
        "会议室的使用情况",
        "",
    ],
)
def test_other_questions(question):
    assert month_requested(question) is None
