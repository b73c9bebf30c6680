"""What the bot says about its tools and its limits."""

from config.texts import Text

CHECKING = Text("Checking…", "正在查询…")
CHECKING_WEATHER = Text("Checking the weather…", "正在查询天气…")
SEARCHING_WEB = Text("Searching the web…", "正在搜索网页…")
READING = Text("Reading the document…", "正在阅读文档…")
QUERYING = Text("Working through the table…", "正在统计表格…")
PLANNING = Text("Planning…", "正在制定计划…")

OLDER_VERSION = Text("older version", "旧版本")

BUDGET_SPENT = Text(
    "You have used today's allowance of the language model, so until tomorrow I can only quote.",
    "你今天的语言模型额度已用完，明天之前我只能引用文档原文。",
)
CUT_SHORT = Text(
    "This answer was cut short, so something important may be missing. Ask a narrower question.",
    "这条回答被截断了，可能缺少重要内容。请把问题问得更具体一些。",
)
UNVERIFIED_LEAD = Text("**Unverified:** ", "**未经核实**：")
UNVERIFIED = Text(
    UNVERIFIED_LEAD.en + "{figures}. None of my sources holds this, so check it yourself.",
    UNVERIFIED_LEAD.zh + "{figures}。这在资料中查无出处，请自行确认。",
)
INTERRUPTED = Text("I stopped this answer, as asked.", "已按要求停止这条回答。")
TOOL_FAILED = Text("`{tool}` did not succeed:", "`{tool}` 未能成功执行：")
BLOCKED = Text(
    "Your message holds something that I may not handle (`{kind}`). Please ask again without it.",
    "你的消息包含我不能处理的内容（`{kind}`），请去掉后重新提问。",
)
