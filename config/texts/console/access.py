"""The console's pages on access."""

from config.texts import Text

TABS = {
    "/access": Text("Requests and grants", "申请与授权"),
    "/access/audit": Text("Audit trail", "审计记录"),
    "/access/person": Text("What may they read?", "某人能读什么？"),
}
ABOUT_REQUESTS = Text(
    "Approvers decide in chat. What was asked, and what would be released, is not shown here.",
    "审批在聊天中进行。这里不显示提问内容，也不显示将被放行的内容。",
)
PENDING = Text("Pending requests", "待审批的申请")
NO_PENDING = Text("No request is waiting.", "没有待审批的申请。")
GRANTS = Text("Live grants", "生效中的授权")
NO_GRANTS = Text("Nobody holds a grant.", "没有生效中的授权。")
SUBJECT = Text("Collection or tool", "知识库或工具")
REQUEST = Text("Request", "申请编号")
APPROVERS = Text("Approvers", "审批人")
GRANTED_BY = Text("Granted by", "授权人")
MADE = Text("Made", "申请时间")
EXPIRES = Text("Expires", "到期时间")
STRANDED = Text("No approver was reached", "未能联系到审批人")
NEEDS_REASON = Text("Waits for a reason", "等待填写理由")
UNCONFIRMED = Text("Waits for confirmation", "等待确认")

ACTION = Text("Action", "操作")
DETAIL = Text("Detail", "详情")
SINCE = Text("From", "开始日期")
UNTIL = Text("To", "结束日期")
BAD_DATE = Text("Write a date as 2026-03-31.", "日期请写成 2026-03-31 的形式。")
_ACTIONS_IN_CHINESE = {
    "requested": "申请",
    "edited": "编辑",
    "approved": "批准",
    "granted": "授权",
    "rejected": "拒绝",
    "withdrawn": "撤回申请",
    "expired": "过期",
    "revoked": "撤销授权",
    "confirmed": "确认",
    "refused": "拦截",
    "released": "放行",
    "undelivered": "未送达",
    "read": "读取",
    "held": "暂扣",
    "opened": "开放",
    "restored": "恢复备份",
    "saved": "保存答案",
    "retracted": "撤回答案",
    "added": "上传文件",
    "replaced": "替换文件",
    "removed": "移除文件",
    "signed in": "登录",
    "excluded": "排除文档",
    "included": "恢复文档",
    "marked outdated": "标为过时",
    "marked current": "取消过时标记",
    "term added": "添加术语",
    "term removed": "移除术语",
    "expert added": "添加专家",
    "expert removed": "移除专家",
    "expert suspended": "暂停专家",
    "check added": "添加检查",
    "check removed": "移除检查",
    "check accepted": "接受检查结果",
}
ACTIONS = {action: Text(action, chinese) for action, chinese in _ACTIONS_IN_CHINESE.items()}

NOBODY = Text("No connected platform knows this person.", "已接入的平台上找不到此人。")
A_GROUP = Text(
    "That is a group. These are its first members.", "这是一个用户组，以下是前几位成员。"
)
OUTSIDER = Text("Guest, deactivated or external", "访客、已停用或外部人员")
IN_A_DM = Text("In a direct message", "私聊中可读")
READS_OPEN = Text("Every document.", "全部文档。")
READS_SOME = Text(
    "Documents: {count:,}, of which not for every employee: {limited:,}.",
    "{count:,} 份文档，其中 {limited:,} 份并非全员可读。",
)
READS_AS_NAMED = Text("Every document, as a reader or approver.", "全部文档（身为读者或审批人）。")
READS_BY_GRANT = Text("Every document, while their grant lasts.", "全部文档（授权有效期内）。")
MAY_ASK = Text("Only what an approver releases.", "仅限审批人放行的内容。")
NOTHING = Text("Nothing.", "不可读。")
