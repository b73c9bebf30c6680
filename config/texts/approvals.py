"""What the bot says about requests for approval."""

from config.texts import Text

# The approver's card
CARD_TITLE = Text("Request for {subject}", "{subject} 的审批申请")
ASKER = Text("Who asks", "申请人")
WHERE = Text("Where", "来源")
BY_DM = Text("DM", "私聊")
IN_A_GROUP = Text("A channel or group", "频道或群聊")
QUESTION = Text("Question", "问题")
REASON = Text("Reason", "理由")
LEVEL = Text("Level", "密级")
WOULD_RELEASE = Text(
    "Approving releases exactly the text below, to {asker} alone.",
    "批准后，仅向 {asker} 本人提供下列内容。",
)
NO_MATCH = Text(
    "Nothing matched, so approving releases nothing. {asker} learns that only if you approve.",
    "没有匹配的内容，批准后不会提供任何段落。只有批准后 {asker} 才会知道这一点。",
)
NOTHING_LEFT = Text(
    "No passage is left, so approving releases nothing.", "没有保留任何段落，批准后不会提供内容。"
)
WOULD_RUN = Text(
    "Approving runs this tool once, with exactly these arguments.",
    "批准后，将按以下参数执行一次该工具。",
)
EDITED = Text("**Changed since it was first sent.**", "**内容已有修改。**")
TYPED_HINT = Text(
    "Expires {time}. If the buttons fail, send me: approve {reference}",
    "{time} 过期。如果按钮无效，请发送：批准 {reference}",
)
NOT_YOURS_NOW = Text("This request is no longer yours to decide.", "这项申请已不再由你审批。")
APPROVE = Text("Approve", "批准")
EDIT = Text("Edit", "修改")
REJECT = Text("Reject", "拒绝")
GRANT = Text("Let them read for {days} days", "授权阅读 {days} 天")
REVOKE = Text("Revoke", "撤销授权")
CONFIRM = Text("Confirm", "确认授权")
QUERY = Text("Query", "检索词")
PREVIEW = Text("Preview", "预览")
REJECT_REASON = Text("Reason (optional, sent to the asker)", "理由（可选，会发给申请人）")

# The status, where the question was asked
STATUS_TITLE = Text("{subject} needs approval", "{subject} 需要审批")
WAITING = Text(
    "I have asked {names}. The answer will come by DM.", "已提交给 {names} 审批，结果会私信发送。"
)
NOBODY_REACHED = Text(
    "I could not reach any approver, and am telling the admins. The request stays open.",
    "暂时联系不上任何审批人，我会通知管理员。申请仍然有效。",
)
REASON_NEEDED = Text("The approvers need to know why you ask.", "请先填写申请理由。")
GIVE_REASON = Text("Give a reason", "填写理由")
SEND = Text("Send", "提交")
WITHDRAW = Text("Withdraw", "撤回")
APPROVED = Text("Approved by {name} at {time}.", "{name} 已于 {time} 批准。")
OUTCOMES = {
    "approved": Text(
        "Approved by {name} at {time}. The answer goes to {asker} by DM.",
        "{name} 已于 {time} 批准，回答会私信发给 {asker}。",
    ),
    "rejected": Text("Rejected by {name} at {time}.", "{name} 已于 {time} 拒绝。"),
    "withdrawn": Text("Withdrawn by {name} at {time}.", "{name} 已于 {time} 撤回。"),
    "expired": Text("Expired at {time}, undecided.", "无人处理，已于 {time} 过期。"),
}
GRANTED = Text("{asker} may read the collection until {time}.", "{asker} 可阅读该知识库至 {time}。")
UNCONFIRMED = Text(
    "Askdesk was restored from a backup, so {asker} may read the collection again, until {time}, "
    "only once an approver confirms it.",
    "Askdesk 已从备份恢复。审批人确认后，{asker} 才能继续阅读该知识库至 {time}。",
)
REVOKED = Text("{name} has revoked {asker}'s access.", "{name} 已撤销 {asker} 的阅读授权。")
GRANT_ENDED = Text("{asker}'s access ended at {time}.", "{asker} 的阅读授权已于 {time} 结束。")

# Notices
PLEASE_CONFIRM = Text(
    "Askdesk was restored from a backup. {asker}'s access to `{subject}` may have been revoked "
    "since, so it is suspended. Send `approvals` to confirm or revoke it.",
    "Askdesk 已从备份恢复。{asker} 对 `{subject}` 的阅读授权可能已在备份之后撤销，因此暂停。"
    "发送 `审批` 即可确认或撤销。",
)
YOUR_GRANT_ENDED = Text(
    "Your access to `{subject}` has ended, because its settings have changed.",
    "`{subject}` 的设置已更改，你的阅读授权已结束。",
)
REMINDER = Text(
    "Reminder: {asker}'s request `{request}` for `{subject}` waits for you. "
    "Send `approvals` to see it.",
    "提醒：{asker} 对 `{subject}` 的申请 `{request}` 正在等你审批。发送 `审批` 即可查看。",
)
ESCALATED = Text(
    "Request `{request}` for `{subject}` is still open, and now goes to backup approvers too.",
    "`{subject}` 的申请 `{request}` 仍未处理，现已同时转给备用审批人。",
)
EXPIRED = Text(
    "Request `{request}` for `{subject}` has expired without a decision.",
    "`{subject}` 的申请 `{request}` 无人处理，已过期。",
)
STRANDED = Text(
    "No approver of `{subject}` can be reached for request `{request}`. "
    "Run `askdesk doctor` to see why, fix the settings, then send me `reload`.",
    "申请 `{request}` 联系不上 `{subject}` 的任何审批人。"
    "请运行 `askdesk doctor` 查看原因，修改设置后发送 `reload`。",
)
YOU_WERE_REJECTED = Text(
    "{name} rejected your request for `{subject}`.", "{name} 拒绝了你对 `{subject}` 的申请。"
)
YOU_WERE_REVOKED = Text(
    "{name} has revoked your access to `{subject}`.", "{name} 已撤销你对 `{subject}` 的阅读授权。"
)
NOTHING_ON_THIS = Text(
    "The collection has nothing to show on this.", "该知识库中没有可提供的相关内容。"
)
NO_LONGER_AVAILABLE = Text(
    "Access has changed since you asked, so I cannot answer that question.",
    "你提问之后访问权限有变化，我无法回答那个问题。",
)
KEPT = Text(
    "Your approval stands: DM me `approvals`, and I will send the answer.",
    "审批结果仍然有效：私信我 `审批`，我会重新发送回答。",
)
SENDING_AGAIN = Text("Your approved answer follows.", "已批准的回答马上发给你。")
TEST_CARD = Text(
    "This is a test: requests for you to decide will arrive here. Please click the button.",
    "这是一条测试消息：需要你审批的申请会发到这里。请点击按钮。",
)
TEST_BUTTON = Text("Test", "测试")
TEST_WORKED = Text("It works: your clicks reach me.", "测试成功，我能收到你的点击。")

# Refusals
UNKNOWN_REQUEST = Text("There is no such request.", "没有这项申请。")
NOT_ORIGINAL = Text(
    "This is not the card that I sent you. Send me “approvals” to get yours.",
    "这不是我发给你的卡片。发送“审批”可获取你的卡片。",
)
NOT_APPROVER = Text("You are not an approver of this request.", "你不是这项申请的审批人。")
OWN_REQUEST = Text("You cannot decide your own request.", "不能审批自己的申请。")
NOT_ASKER = Text("Only the person who asked can do that.", "只有申请人可以这样做。")
NOT_READY = Text("This request is not ready for a decision yet.", "这项申请还不能审批。")
NOT_OFFERED = Text("That decision is not allowed here.", "这里不允许这种处理方式。")
CHANGED_MEANWHILE = Text(
    "The request was edited meanwhile. Please look at the card again.",
    "申请刚刚被修改过，请重新查看卡片。",
)
ALREADY_DECIDED = Text("{name} has already settled this request.", "{name} 已经处理了这项申请。")
ALREADY_SENT = Text("The request has already been sent.", "申请已经提交。")
TOO_LATE = Text("This request has expired.", "这项申请已过期。")
NO_GRANT = Text("There is no access left to revoke.", "没有可撤销的授权。")
NOTHING_TO_CONFIRM = Text("There is no access to confirm.", "没有需要确认的授权。")
DOCUMENT_GONE = Text(
    "A document on this card has been deleted or moved. Please look at the card again.",
    "卡片上的文档已被删除或移动，请重新查看卡片。",
)
REASON_TOO_LONG = Text(
    "A reason can have at most {limit} characters. Please shorten it.",
    "理由最多 {limit} 个字符，请缩短后再试。",
)
NOT_JSON = Text(
    "{name} must stay valid JSON, so nothing was changed.",
    "{name} 必须是有效的 JSON，未做任何修改。",
)
NOT_REQUESTABLE = Text("That collection cannot be requested here.", "在这里无法申请该知识库。")
TOO_MANY = Text(
    "You have made too many requests for now. Send `approvals` to see or withdraw the open ones.",
    "你的申请太多了。发送 `审批` 可查看或撤回未处理的申请。",
)
TOO_LARGE = Text(
    "This is too much for an approver to check: the limit is {limit:,} characters.",
    "内容太长，审批人无法核对，上限是 {limit:,} 个字符。",
)

# Commands
REQUEST_USAGE = Text("request COLLECTION QUESTION", "申请 知识库 问题")
REQUEST_HELP = Text("ask an approver for restricted knowledge", "向审批人申请受限内容")
LIST_USAGE = Text("approvals", "审批")
LIST_HELP = Text("what waits for you, or from you", "待你审批的申请，以及你提交的申请")
APPROVE_USAGE = Text("approve REQUEST", "批准 申请编号")
REJECT_USAGE = Text("reject REQUEST [reason]", "拒绝 申请编号 [理由]")
REASON_USAGE = Text("reason REQUEST TEXT", "理由 申请编号 内容")
WITHDRAW_USAGE = Text("withdraw REQUEST", "撤回 申请编号")
CONFIRM_USAGE = Text("confirm REQUEST", "确认 申请编号")
REVOKE_USAGE = Text("revoke REQUEST", "撤销 申请编号")
NONE_WAITING = Text(
    "Nothing waits for you, or from you.", "没有待你审批的申请，你也没有未处理的申请。"
)
MORE_WAITING = Text(
    "{count} more will show once these are settled.", "处理完这些之后，还有 {count} 项。"
)
DONE = Text("Done.", "已完成。")
DECIDING_HELP = {
    APPROVE_USAGE: Text("approvers: release what the card shows", "审批人：发出卡片上的内容"),
    REJECT_USAGE: Text("approvers: refuse a request", "审批人：拒绝一项申请"),
    REASON_USAGE: Text("say why you need what you requested", "说明申请的理由"),
    WITHDRAW_USAGE: Text("take your request back", "撤回自己的申请"),
    CONFIRM_USAGE: Text("approvers: confirm a restored grant", "审批人：确认从备份恢复的授权"),
    REVOKE_USAGE: Text("approvers: end a grant", "审批人：撤销一项授权"),
}
