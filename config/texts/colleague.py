"""What the bot says about threads, files, feedback, experts, saved answers and gaps."""

from config.texts import Text

# Threads and files
NO_HISTORY = Text(
    "I could not read the earlier messages in this thread.", "我无法读取这个话题中之前的消息。"
)
NO_QUOTE = Text("I could not read the message that you quoted.", "我无法读取你引用的消息。")
READING_FILES = Text("Reading the files…", "正在读取文件…")
FILES_READ = Text(
    "I have it, for this conversation only. What would you like to know?",
    "已收到，仅用于本次对话。你想了解什么？",
)
FILE_TOO_LARGE = Text(
    "{name} is too large: the limit is {limit} MB.", "{name} 太大了，上限是 {limit} MB。"
)
FILE_UNREADABLE = Text("I cannot read {name}: {cause}.", "无法读取 {name}：{cause}。")
FILE_PARTLY_READ = Text("In {name}, {cause}.", "{name} 未能完整读取：{cause}。")
FILE_UNAVAILABLE = Text("I could not download {name}.", "无法下载 {name}。")
FILE_CUT = Text(
    "I kept only the first {size} KB of text in {name}.", "{name} 只保留了前 {size} KB 文字。"
)
FILES_IN_PART = Text(
    "The files are long, so I read the parts closest to your question.",
    "文件较长，我只阅读了与问题最相关的部分。",
)
NO_IMAGES = Text(
    "My model cannot look at images, so I left out {name}.", "当前模型无法识别图片，已忽略 {name}。"
)
TOO_MANY_FILES = Text(
    "I read {limit} files at a time, and left out {names}.",
    "我一次最多读取 {limit} 个文件，已忽略 {names}。",
)
CANNOT_OPEN = Text("I cannot open {names}.", "无法打开 {names}。")
HISTORY_IN_PART = Text(
    "The earlier messages are long, so I read only part of them.",
    "之前的消息较长，我只阅读了其中一部分。",
)
QUESTION_CHANGED = Text(
    "The question was changed before I could answer it. Please ask again.",
    "问题在我回答之前已被修改或删除，请重新提问。",
)

# Feedback
HELPFUL = Text("Helpful", "有帮助")
NOT_HELPFUL = Text("Not helpful", "没帮助")
THANKS = Text("Thanks for the feedback.", "感谢你的反馈。")
SORRY = Text("Sorry that this did not help.", "抱歉，这个回答没有帮到你。")
COMMENT = Text("Add a comment", "补充说明")
COMMENT_LABEL = Text("What was wrong or missing?", "哪里不对，或者缺了什么？")
CONSENT = Text(
    "Show admins my question and comment, without my name", "把我的问题和说明匿名提供给管理员"
)
TELL_ADMINS = Text("Tell the admins (anonymously)", "匿名告知管理员")
ADMINS_TOLD = Text(
    "Thanks. Admins will see the question, without your name.",
    "谢谢，管理员会看到这个问题，但不会看到你的名字。",
)

# Experts
ASK_A_PERSON = Text("Ask a person", "请教专家")
EXPERTS_ONLY = Text(
    "Sorry, only experts and admins can do that.", "抱歉，只有专家和管理员可以这样做。"
)
EMPTY = Text("Nothing was written, so nothing was changed.", "内容为空，未做任何修改。")

# Saved answers
SAVE_USAGE = Text("save", "保存")
SAVE_HELP = Text(
    "experts: keep your last reply in this thread as an answer",
    "专家：把你在本话题的上一条回复存为答案",
)
SAVED_USAGE = Text("saved", "已存答案")
SAVED_HELP = Text(
    "experts: list saved answers, to edit or retract", "专家：查看已存答案，可修改或撤回"
)
NOTHING_TO_SAVE = Text(
    "First reply to a question in its thread, then mention me there with `save`.",
    "请先在问题所在的话题中回复，再 @我 并发送 `保存`。",
)
TOO_LONG_TO_SAVE = Text(
    "That is over {limit:,} characters. Please add it to the documents as a file.",
    "内容超过 {limit:,} 个字符，请以文件形式加入文档。",
)
AUTHOR_ONLY = Text(
    "Only its author, or later an expert, can change this answer.",
    "只有作者可以修改这条答案，保存后专家也可以。",
)
EDITED_MEANWHILE = Text(
    "Someone has changed this answer meanwhile. Please look at it again.",
    "这条答案已被他人修改，请重新查看。",
)
NONE_SAVED = Text("There are no saved answers.", "还没有已存答案。")
SAVED_TITLES = {
    "draft": Text("Save this as an answer?", "要存为答案吗？"),
    "saved": Text("Saved answer", "已存答案"),
    "retracted": Text("Not saved", "未保存"),
}
SAVED_LEADS = {
    "draft": Text(
        "Everyone who may read `{collection}` will get it from me, with your name.",
        "所有能阅读 `{collection}` 的人都能从我这里得到它，并会看到你的名字。",
    ),
    "saved": Text(
        "It is in `{collection}`, and I cite it like any document.",
        "已存入 `{collection}`，我会像其他文档一样引用它。",
    ),
    "retracted": Text("This answer is not in the documents.", "这条答案不在文档中。"),
}
WORD_IT = Text(
    "It was asked in private. Press Edit, and word it for everyone.",
    "这是私下提出的问题。请点击“修改”，写一个适合公开的问法。",
)
NOT_WRITTEN = Text(
    "I could not change the file of this saved answer ({cause}). Please tell an admin.",
    "无法修改这条答案的文件（{cause}），请联系管理员。",
)
REVIEW = Text(
    "You saved this a while ago. Is it still right?", "这条答案已保存了一段时间，它仍然正确吗？"
)
ANSWER = Text("Answer", "答案")
COLLECTION = Text("Collection", "知识库")
SAVE = Text("Save", "保存")
DISCARD = Text("Discard", "放弃")
RETRACT = Text("Retract", "撤回")
STILL_RIGHT = Text("Still right", "仍然正确")
CHOOSE_COLLECTION = Text("Choose one of: {names}.", "请从以下知识库中选择：{names}。")
BYLINE = Text("Answered by {name} on {date}.", "由 {name} 于 {date} 回答。")

# Gaps
GAPS_USAGE = Text("gaps", "知识缺口")
GAPS_HELP = Text(
    "what people ask that the documents do not answer", "大家问到、但文档没能回答的问题"
)
GAPS_TITLE = Text("Gaps in the documents", "文档中的知识缺口")
NO_GAPS = Text("No gaps to show from the last {days} days.", "最近 {days} 天没有可显示的知识缺口。")
ASKED = Text("Unanswered or badly rated, most asked first", "未能回答或评价不佳的问题，按次数排序")
UNHELPFUL_DOCUMENTS = Text("Documents behind unhelpful answers", "没帮助的回答所引用的文档")
ASKED_IN_PRIVATE = Text(
    "Asked in private, and not shown without consent: {count}.",
    "另有 {count} 次私下提问，未经提问人同意不予显示。",
)
GAPS_NOTE = Text(
    "The last {days} days. A gap drops off when a document closes it.",
    "最近 {days} 天。补充文档后，对应的缺口会自动消失。",
)
