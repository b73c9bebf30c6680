"""What the bot says when it is overloaded, or something beneath it has failed."""

from collections.abc import Mapping

from config.language import Language
from config.texts import COMMA, Text

TOO_FAST = Text(
    "I am still working through your earlier messages, and am skipping new ones until I catch up. "
    "Please send them again afterwards.",
    "我还在处理你之前的消息，处理完之前会跳过新消息，请稍后重新发送。",
)
CANNOT_STORE = Text(
    "My storage is unavailable, so I cannot take this in right now. "
    "If no answer follows in a few minutes, please ask again.",
    "我的存储暂时不可用，现在无法接收这条消息。如果几分钟后仍没有回答，请再问一次。",
)
DELAYED = Text(
    "My storage is unavailable. The answer will appear here once it is back.",
    "我的存储暂时不可用，恢复后回答会显示在这里。",
)

PLATFORM_TROUBLE = Text(
    "{platform} is refusing some of my calls.", "{platform} 拒绝了我的部分调用。"
)
STORAGE_TROUBLE = Text(
    "My records cannot be kept safely until someone sees to this. `askdesk doctor` checks it.",
    "在有人处理之前，我的记录无法可靠保存。可运行 `askdesk doctor` 检查。",
)
CLOCK_WRONG = Text(
    "This machine's clock has been off by {hours:+,.2f} hours. I am not going by it, so nothing "
    "has expired or been erased because of it. Please check the machine's time service.",
    "本机时钟出现了 {hours:+,.2f} 小时的偏差。我没有采用这个时间，因此没有内容因此过期或被清除。"
    "请检查本机的时间同步服务。",
)
BUDGET_SHORT = Text(
    "I have made {used:,} of this month's {budget:,} calls to {platform}. To save the rest, "
    "answers now arrive whole instead of streaming. If your plan allows more, raise {setting}.",
    "本月 {platform} 的 {budget:,} 次调用额度已用掉 {used:,} 次。为节省额度，回答将整条发送，"
    "不再逐字显示。如果你们的套餐额度更高，请调大 {setting}。",
)
UNCONFIRMED = Text(
    "I cannot confirm who may read some documents of `{collection}`, so they are hidden from "
    "everyone (documents: {count:,}). `askdesk doctor` tries the service's credentials. If the "
    "service is only slow, raise `permissions_minutes`.",
    "我无法确认 `{collection}` 中部分文档的阅读权限，已对所有人隐藏（{count:,} 个文档）。"
    "`askdesk doctor` 会检查该服务的凭据；如果只是服务较慢，请调高 `permissions_minutes`。",
)
SOURCE_FAILING = Text(
    "A source of the collection {collection} keeps failing, so its answers may be out of date. "
    "`askdesk reindex` names the source and the cause.",
    "文档集 {collection} 的一个来源持续读取失败，相关回答可能已过时。"
    "运行 `askdesk reindex` 可查看来源和原因。",
)
SKIPPED = Text("Skipped, as not documents", "已跳过的非文档文件")
NO_EXTENSION = Text("no extension", "无扩展名")


def by_extension(counts: Mapping[str, int], language: Language) -> str:
    return COMMA(language).join(
        f"{suffix or NO_EXTENSION(language)} × {count:,}" for suffix, count in counts.items()
    )
