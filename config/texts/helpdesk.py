"""What the bot says about questions for a person."""

from config.texts import Text

NO_EXPERTS = Text("I know of no expert whom I can ask about this.", "目前没有可以请教的专家。")
OF_COURSE = Text(
    "Of course. First I will show you what I would send.", "好的，我先给你看准备转交的内容。"
)
SEE_YOUR_DM = Text(
    "See my DM for what I would send to a person.", "准备转给专家的内容，请看我发给你的私信。"
)

# The asker's card
DRAFT_TITLE = Text("Send this to a person?", "要转给专家吗？")
WILL_SHARE = Text(
    "I will send {names} your name and what you see here. Nothing else from this chat is shared. "
    "The admins can see it too, and it can be passed to another team.",
    "我会把你的名字和这里显示的内容发给 {names}，本次对话的其他内容不会分享。"
    "管理员也能看到它，它也可能被转给其他团队。",
)
THE_ADMINS = Text("the admins", "管理员")
WRITE_FIRST = Text(
    "Write your question first. Nothing is sent until you have seen it here.",
    "请先写下你的问题。你在这里确认之前，不会发出任何内容。",
)
NOT_SENT = Text("Nothing was sent.", "没有发送任何内容。")
OWN_TITLE = Text("Your question for a person", "你向专家提的问题")
SENDING = Text("**Waiting.** I am passing it on.", "**等待中。** 正在转交。")
WAITS_FOR = Text(
    "**Waiting** for {names}. I will bring you the reply.",
    "**等待中：** 已发给 {names}，有回复我会通知你。",
)
NOBODY_REACHED = Text(
    "**Waiting.** I could reach nobody yet. It is in the experts' queue, and I will try again.",
    "**等待中。** 暂时联系不上专家和管理员。问题已在他们的待办中，我会再试。",
)
YOUR_TURN = Text(
    "**Claimed** by {name}, who needs to know more. Press **Answer back** to reply.",
    "**已认领：** {name} 需要了解更多情况，请点击 **继续回复**。",
)
NOT_PASSED_ON = Text(
    "{name} is waiting for your answer, and does not get what you type here. "
    "Press Answer back on that card.",
    "{name} 还在等你的答复，但收不到你在这里输入的内容。请点击那张卡片上的“继续回复”。",
)
EXPERTS_ASKED = Text("I have asked {names}.", "已请教 {names}。")

# The expert's card
EXPERT_TITLE = Text("A colleague needs your help", "有同事需要你的帮助")
ASKERS_QUESTION = Text("Question from {name}", "{name} 的问题")
UNCLAIMED = Text("**Waiting.** Nobody has claimed it.", "**等待中。** 还没有人认领。")
UNCLAIMED_BY = Text(
    "**Waiting** for {names}. Nobody has claimed it.", "**等待中：** 已发给 {names}，还没有人认领。"
)
YOURS = Text("**Claimed** by you.", "**已认领：** 由你处理。")
ASKERS_TURN = Text("It waits for an answer from {name}.", "正在等待 {name} 答复。")
NOT_YOURS_NOW = Text(
    "This question is now with other people, so there is nothing for you to do.",
    "这个问题已由其他人负责，你无需处理。",
)
REPLIES_GO = Text("Replies go to", "回复发往")
TO_DM = Text("their DM", "对方的私信")
TO_THREAD = Text("the thread, where others read them too", "原话题，其他人也能看到")

# Both
CLAIMED = Text("**Claimed** by {name}.", "**已认领：** 由 {name} 处理。")
ANSWERED = Text("**Answered** by {name}.", "**已回答：** 由 {name} 回答。")
CLOSED = Text("**Closed.**", "**已关闭。**")
CLOSED_BY = Text("**Closed** by {name}.", "**已关闭：** 由 {name} 关闭。")
ERASED = Text(
    "**Closed.** The message was edited or deleted, so I erased the question.",
    "**已关闭。** 原消息已被修改或删除，问题内容已清除。",
)
ASKER = Text("Who asks", "提问人")
TOPIC = Text("Topic", "主题")
QUESTION = Text("Question", "问题")
COMMENT = Text("Comment", "补充说明")
TRIED = Text("What I searched", "我查找过")
MY_ANSWER = Text("What I answered", "我的回答")
SENT_AT = Text("{id} · sent {time}", "{id} · 发送于 {time}")
SAID = {
    "replied": Text("{name} replies", "{name} 的回复"),
    "asked back": Text("{name} asks", "{name} 追问"),
    "answered back": Text("{name} answers back", "{name} 的答复"),
    "passed": Text("{name} passed it on", "{name} 转交了这个问题"),
    "closed": Text("{name} closed it", "{name} 关闭了这个问题"),
    "reopened": Text("{name} reopened it", "{name} 重新打开了这个问题"),
}
NEWS = {
    "replied": Text("{name} has replied", "{name} 回复了你"),
    "asked back": Text("{name} has a question for you", "{name} 有问题要问你"),
    "answered back": Text("{name} has answered back", "{name} 有新的答复"),
    "passed": Text("{name} passed you a question", "{name} 转给你一个问题"),
    "closed": Text("{name} has closed your question", "{name} 关闭了你的问题"),
    "reopened": Text("{name} has reopened a question", "{name} 重新打开了问题"),
    "reminded": Text("Reminder: a colleague is still waiting", "提醒：同事还在等待回复"),
    "overdue": Text("Overdue: the experts have not replied", "已超时：专家仍未回复"),
    "erased": Text("Your question was withdrawn", "你的问题已撤回"),
}
NO_EXPERT_TITLE = Text("No expert can take this question", "没有专家可以处理这个问题")

# Buttons and forms
SEND = Text("Send", "发送")
WRITE = Text("Write the question", "填写问题")
CHANGE_TOPIC = Text("Change topic", "更换主题")
CLAIM = Text("Claim", "认领")
TAKE_OVER = Text("Take over", "接手")
REPLY = Text("Reply", "回复")
ASK_BACK = Text("Ask back", "追问")
PASS_ON = Text("Pass on", "转交")
CLOSE = Text("Close", "关闭")
ANSWER_BACK = Text("Answer back", "继续回复")
ADD_DETAILS = Text("Add details", "补充信息")
SOLVED = Text("That solved it", "已解决")
REOPEN = Text("Reopen", "重新打开")
SAVE_REPLY = Text("Save as an answer", "存为答案")
EARLIER = Text("Earlier messages", "更早的消息")
YOUR_ANSWER = Text("Your answer", "你的回答")
YOUR_QUESTION = Text("Your question", "你的问题")
YOUR_MESSAGE = Text("Your message", "你的消息")
NOTE_TO_TEAM = Text("A note, which the asker sees too", "说明（提问人也能看到）")
NOTE_TO_ASKER = Text("A note for the asker", "给提问人的说明")
STILL_NEEDED = Text("What do you still need?", "你还需要什么帮助？")
PASS_TO = Text("Pass to {topic}", "转交给 {topic}")
WHICH_TOPIC = Text("Which topic is it?", "这个问题属于哪个主题？")

# Toasts and refusals
REPLY_SENT = Text("Your reply has been sent.", "你的回复已发送。")
PASSED = Text("It has been passed on.", "已转交。")
SENT_BY_DM = Text("I am sending them to you by DM.", "我会私信发给你。")
SEE_THE_CARD = Text(
    "The card that I posted here shows what I would send.", "我发在这里的卡片显示了将要转交的内容。"
)
ALREADY_ASKED = Text(
    "You have already sent this to a person. `queue` shows how it stands.",
    "这个问题已经转给专家了。发送 `待办` 可查看进展。",
)
GONE = Text("That question is no longer kept.", "这个问题已不再保留。")
NOT_ASKER = Text("Only the person who asked can do that.", "只有提问人可以这样做。")
NOT_EXPERT = Text(
    "Only this topic's experts and the admins can do that.",
    "只有这个主题的专家和管理员可以这样做。",
)
TAKEN = Text("{name} has already claimed it.", "{name} 已经认领了。")
IS_CLOSED = Text(
    "This question has been closed. Its asker can reopen it.",
    "这个问题已关闭，提问人可以重新打开。",
)
IS_ANSWERED = Text("This question has already been answered.", "这个问题已有回答。")
IS_SENT = Text("This question has already been sent.", "这个问题已经发出。")
CHANGED = Text("It has changed meanwhile. Please look at it again.", "内容已有变化，请重新查看。")
EMPTY = Text("Please write something first.", "请先填写内容。")
TOO_LONG = Text(
    "“{label}” has {length:,} characters, and {limit:,} is the most. Please shorten it.",
    "“{label}”有 {length:,} 个字符，最多 {limit:,} 个，请删减。",
)
NO_SUCH_TOPIC = Text("Choose one of these topics: {topics}.", "请从以下主题中选择：{topics}。")
NO_OTHER_TOPIC = Text("No other topic has experts.", "其他主题都没有专家。")
ONLY_THESE_EXPERTS = Text(
    "The asker agreed to this topic's experts only. They can change the topic from `queue`.",
    "提问人只同意发给这个主题的专家。对方可以通过 `待办` 更换主题。",
)
TOO_MANY = Text(
    "You have {limit} open questions, which is the most. Close one from `queue` first.",
    "你已有 {limit} 个未解决的问题，达到上限。请先通过 `待办` 关闭一个。",
)

# The queue
QUEUE_USAGE = Text("queue", "待办")
QUEUE_HELP = Text(
    "your questions for a person, and those that wait for you",
    "你向专家提的问题，以及等你处理的问题",
)
QUEUE_TITLE = Text("Open questions: {count}", "未结问题：{count} 个")
ENDED_TITLE = Text("Answered and closed: {count}", "已回答和已关闭：{count} 个")
NONE_OPEN = Text("No questions are waiting.", "没有等待处理的问题。")
OPEN_ONE = Text("Open {number}", "打开 {number}")
SHOW_ENDED = Text("Answered and closed", "已回答和已关闭")
SHOW_OPEN = Text("Open questions", "未结问题")
REFRESH = Text("Refresh", "刷新")
AS_OF = Text("As of {time}.", "截至 {time}。")
YOU = Text("You", "你")
STATES = {
    "waiting": Text("waiting", "等待中"),
    "claimed": Text("claimed by {name}", "{name} 已认领"),
    "answered": Text("answered", "已回答"),
    "closed": Text("closed", "已关闭"),
}
ASKED_BACK = Text("{name} has asked back", "{name} 已追问")
MINUTES = Text("{count} min", "{count} 分钟")
HOURS = Text("{count} h", "{count} 小时")
DAYS = Text("{count} days", "{count} 天")
NO_WORDS = Text("(erased)", "（已清除）")
