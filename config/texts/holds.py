"""What the bot says about restricted content that has turned up in another collection."""

from config.texts import Text

HELD_USAGE = Text("held", "暂扣")
HELD_HELP = Text("approvers: list and open held documents", "审批人：查看并开放被暂扣的文档")
NEWS = {
    "held": Text(
        "Restricted content of `{origin}` has turned up in `{to}`, which more people can read. "
        "I am holding it back (documents: {count:,}). Move it back, or open it on purpose: an "
        "approver of `{origin}` sends me `held`, or the operator runs `askdesk held`.",
        "`{origin}` 的受限内容出现在读者更多的 `{to}` 中，我已暂扣（{count:,} 个文档）。"
        "请把它移回原处；如确需公开，可由 `{origin}` 的审批人发送 `暂扣`，"
        "或由运维人员运行 `askdesk held`。",
    ),
    "opened": Text(
        "Restricted content of `{origin}` has been opened to all who read `{to}` "
        "(documents: {count:,}). The audit trail has the details.",
        "`{origin}` 的受限内容已向 `{to}` 的所有读者公开（{count:,} 个文档），详情见审计记录。",
    ),
}
HELD = Text(
    "These hold restricted content of `{origin}`, but now lie in `{to}`. "
    "Nobody can read them until they are moved back or opened.",
    "以下文档含有 `{origin}` 的受限内容，但现在位于 `{to}`。移回原处或公开之前，任何人都无法阅读。",
)
DOCUMENTS = Text("Documents", "文档")
OPEN = Text("Open to all who read {to}", "向 {to} 的所有读者公开")
OPENED = Text(
    "Opened to all who read `{to}` (documents: {count:,}).",
    "已向 `{to}` 的所有读者公开 {count:,} 个文档。",
)
NONE_HELD = Text("No held document is yours to open.", "没有可由你公开的暂扣文档。")
CHANGED = Text(
    "These documents have changed, or are not yours to open. Send me “held” again.",
    "这些文档已有变化，或不能由你公开。请重新发送“暂扣”。",
)
NOT_IN_THE_PLAYGROUND = Text(
    "The playground opens no real document. Run: askdesk held --open PATH",
    "演示环境不能公开真实文档。请运行：askdesk held --open 路径",
)
