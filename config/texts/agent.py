"""What the bot says about its tools, its limits and its own state."""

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

STATUS_USAGE = Text("status", "状态")
STATUS_HELP = Text("see usage, tools and the index", "查看用量、工具和索引的状态")
STATUS = Text("Status", "运行状态")
STATUS_PERIOD = Text("Usage is for the last {days} days.", "用量统计范围为最近 {days} 天。")
QUESTIONS = Text("Questions", "提问")
QUESTION_TOTALS = Text(
    "{questions:,} from {people:,} people; {unanswered:,} unanswered, {failed:,} failed",
    "{questions:,} 次，来自 {people:,} 人；未能回答 {unanswered:,} 次，失败 {failed:,} 次",
)
TOKENS = Text("Tokens", "Token 用量")
TOKEN_TOTALS = Text(
    "{input:,} in ({cached:,} cached), {output:,} out",
    "输入 {input:,}（缓存 {cached:,}），输出 {output:,}",
)
INDEX = Text("Index", "索引")
INDEX_TOTALS = Text(
    "{documents:,} documents, {passages:,} passages", "{documents:,} 篇文档，{passages:,} 个段落"
)
INDEX_UNBUILT = Text("The first reindex has not finished", "首次索引尚未完成")
INDEX_BEHIND = Text("{count:,} passages await their vectors", "{count:,} 个段落等待生成向量")
COLLECTIONS = Text("Documents by collection", "各知识库的文档数")
CALLS = {"model": Text("Model calls", "模型调用"), "tool": Text("Tool calls", "工具调用")}
CALL_TOTALS = Text(
    "{name}: {count:,}, {rate:.0%} succeeded, {seconds:.1f} s on average",
    "{name}：{count:,} 次，成功率 {rate:.0%}，平均 {seconds:.1f} 秒",
)
