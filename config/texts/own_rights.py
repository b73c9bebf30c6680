"""What the bot says about documents that keep the permissions of their service."""

from config.texts import Text

ASK_BY_DM = Text("Ask by DM, with my access", "按我的权限私信回答")
ANSWERING_BY_DM = Text(
    "The answer comes by DM, from all that you may read.", "我会根据你有权阅读的全部内容私信回答。"
)
UNCONFIRMED = Text(
    "I cannot confirm who may read some documents of `{collection}`, so they are hidden from "
    "everyone (documents: {count:,}). `askdesk doctor` tries the service's credentials. If the "
    "service is only slow, raise `permissions_minutes`.",
    "我无法确认 `{collection}` 中部分文档的阅读权限，已对所有人隐藏（{count:,} 个文档）。"
    "`askdesk doctor` 会检查该服务的凭据；如果只是服务较慢，请调高 `permissions_minutes`。",
)
