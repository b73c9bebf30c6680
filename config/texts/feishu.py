"""The few things that the Feishu adapter says by itself."""

from config.texts import Text

PRIVATE = Text("A private message", "一条私密消息")
BLOCKED = Text(
    "Feishu's content check blocked this message. "
    "A phone number or an email address in it can be enough.",
    "这条消息未通过飞书的内容检查，消息中的电话号码或邮箱地址都可能触发拦截。",
)
SLOW_CLICK = Text("Still working on it…", "正在处理，请稍候…")
FAILED_CLICK = Text("That did not work. Please try again.", "操作未成功，请重试。")
BOX_SIZE = Text("Up to 1,000 characters", "最多 1,000 个字符")
BOX_FULL = Text(
    "Not sent: a box is full at 1,000 characters, so its end may be missing. "
    "Shorten it, or go on in the next box.",
    "尚未提交：输入框已满 1,000 个字符，末尾可能被截断。请精简，或在下一个输入框中继续。",
)
