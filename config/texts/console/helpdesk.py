"""The console's queue and saved answers. Words that chat has too are in `texts.helpdesk`."""

from config.texts import Text

TABS = {
    "/helpdesk": Text("Queue", "待办"),
    "/helpdesk/ended": Text("Answered and closed", "已回答和已关闭"),
    "/helpdesk/answers": Text("Saved answers", "已存答案"),
}
NOTHING_WAITS = Text("No question waits for a person.", "没有等待人工处理的问题。")
NOTHING_ENDED = Text("No question has been answered yet.", "还没有已回答的问题。")
STATE = Text("State", "状态")
WAITING = Text("Waiting", "已等待")
BOT_SAID = Text("The bot said", "机器人的回答")
PASS_OR_CLOSE = Text("Pass on or close", "转交或关闭")

NEW_ANSWER = Text("Write a new answer", "新建答案")
NO_ANSWERS = Text(
    "No answer has been saved. The bot cites them as it does documents.",
    "还没有已存答案。机器人会像引用文档一样引用它们。",
)
AUTHOR = Text("Author", "作者")
WRITTEN = Text("Written", "撰写时间")
DUE = Text("Due for review", "待复核")
RETRACT = Text("Retract", "撤回")
RETRACTED = Text("This answer has been retracted.", "此答案已撤回。")
