"""What the bot says about a tool that runs once its asker has confirmed."""

from config.texts import Text

TITLES = {
    "waiting": Text("Shall I do this for you?", "要为你执行这个操作吗？"),
    "confirmed": Text("Confirmed", "已确认"),
    "cancelled": Text("Cancelled", "已取消"),
    "expired": Text("No longer offered", "已失效"),
}
LEADS = {
    "waiting": Text(
        "It runs once, in the name of {name}, with exactly these details. "
        "To change them, cancel and tell me what should be different.",
        "确认后，我会以 {name} 的名义按以下内容执行一次。如需修改，请取消并告诉我要改什么。",
    ),
    "confirmed": Text("The result follows.", "结果随后发出。"),
    "cancelled": Text("Nothing was done.", "没有执行任何操作。"),
    "expired": Text(
        "This card does nothing now. Ask me again if you still need it.",
        "这张卡片已不能使用。如果仍有需要，请重新告诉我。",
    ),
}
BY_DM = Text("{name} gets the result by DM.", "结果会私信发给 {name}。")
CONFIRM = Text("Confirm", "确认")
NO_DETAILS = Text("(no details)", "（没有参数）")
TOO_LARGE = Text(
    "The details are too long to show you in full, so I did nothing. Please ask for less.",
    "内容太长，无法完整展示给你确认，所以没有执行。请精简后再试。",
)
