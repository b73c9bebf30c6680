"""What the bot says about the earlier messages and the files around a question."""

from config.texts import Text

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
