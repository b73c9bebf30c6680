"""What the bot says in reply to commands."""

from config.texts import Text

ADMINS_ONLY = Text("Sorry, only admins can do that.", "抱歉，只有管理员可以这样做。")
USAGE = Text("Write it like this: `{usage}`", "请这样写：`{usage}`")
WHICH_MONTH = Text(
    "a month such as `November`, `2026-11` or `last month`",
    "月份可以写成 `11月`、`2026-11` 或 `上个月`",
)
WHICH_REQUEST = Text(
    "`approvals` lists the requests, with their ids and buttons",
    "发送 `审批` 可查看各项申请的编号和按钮",
)
ACKNOWLEDGED = Text("On it. I will reply by DM.", "收到，我会私信回复你。")
OLD_BUTTON = Text("This button no longer does anything.", "这个按钮已经失效。")
CLICK_FAILED = Text("That did not work. Please try again.", "操作没有成功，请再试一次。")

HELP_USAGE = Text("help", "帮助")
HELP_HELP = Text("what I know, and what you can send", "显示本说明")
HELP_TITLE = Text("Hello, I am {name}", "你好，我是 {name}")
HELP_LEAD = Text(
    "Mention me in a channel or send me a DM, in English or Chinese. "
    "I answer from the company's documents, with sources.",
    "在群里 @我，或直接私信我，中英文都可以。我会根据公司文档回答，并注明来源。",
)
HELP_KNOWS = Text("What I know about", "我了解的内容")
HELP_REQUESTABLE = Text("What you can request", "可以申请的内容")
HELP_EXAMPLES = Text("Questions to try", "可以试着问")
HELP_COMMANDS = Text("Commands", "命令")

NEW_USAGE = Text("new", "新对话")
NEW_HELP = Text("start this conversation afresh", "重新开始本次对话")
NEW_DONE = Text("Done: we start afresh.", "好的，我们重新开始。")

WHOAMI_USAGE = Text("whoami", "我是谁")
WHOAMI_HELP = Text("your id and your rights", "你的 ID 和权限")
ID = Text("Id", "ID")
EMAIL = Text("Email", "邮箱")
ROLE = Text("Role", "身份")
ADMIN = Text("Admin", "管理员")
EMPLOYEE = Text("Employee", "员工")
GUEST = Text("Guest", "访客")
READS = Text("Reads here", "在这里可阅读")

REINDEX_USAGE = Text("reindex", "重建索引")
REINDEX_HELP = Text("read added and changed documents", "读取新增和修改过的文档")
REINDEXING = Text("Reindexing…", "正在更新索引…")
STAGES = {
    "models": Text("Reindexing: preparing models…", "正在更新索引：准备模型…"),
    "reading": Text(
        "Reindexing: read {done:,} of {total:,} documents…",
        "正在更新索引：已读取 {done:,}/{total:,} 个文档…",
    ),
    "embedding": Text(
        "Reindexing: embedded {done:,} of {total:,}…", "正在更新索引：已向量化 {done:,}/{total:,}…"
    ),
}
MINUTES_LEFT = Text("About {minutes} min left.", "预计还需 {minutes} 分钟。")
REINDEXED = Text(
    "Reindexed: {added:,} added, {changed:,} changed, {removed:,} removed, "
    "{unchanged:,} unchanged, {unreadable:,} unreadable, {held:,} held, "
    "{warning:,} with a warning.",
    "索引已更新：新增 {added:,}，修改 {changed:,}，删除 {removed:,}，"
    "未变 {unchanged:,}，无法读取 {unreadable:,}，暂扣 {held:,}，有警告 {warning:,}。",
)
UNREADABLE = Text("Unreadable", "无法读取")
HELD = Text("Held", "暂扣")
WARNINGS = Text("Warnings", "警告")
MORE_PROBLEMS = Text(
    "{count:,} not shown here. Run askdesk reindex on the server to list them all.",
    "另有 {count:,} 个未在此显示。在服务器上运行 askdesk reindex 可查看全部。",
)

RELOAD_USAGE = Text("reload", "重新加载")
RELOAD_HELP = Text("apply changed settings", "应用修改后的设置")
RELOADED = Text("The new settings are in force.", "新设置已生效。")
NEEDS_RESTART = Text(
    "These change only at a restart: {settings}.", "以下设置需重启后生效：{settings}。"
)
RELOAD_FAILED = Text(
    "The new settings are wrong, so the old ones stay.", "新设置有误，仍使用原有设置。"
)
ONLY_ACCESS = Text(
    "The changes to who may read, approve and administer are in force. "
    "The other new settings are wrong, so the old ones stay.",
    "关于阅读、审批和管理权限的修改已生效。其他新设置有误，仍使用原有设置。",
)
STOPPED = Text(
    "I cannot apply the changes of access, so I stop answering until this is put right. "
    "I will notice by myself when it is.",
    "权限修改无法生效，因此我将暂停回答。问题解决后我会自动恢复。",
)
PROBLEM = Text("Problem", "问题")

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
