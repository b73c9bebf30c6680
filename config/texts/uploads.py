"""What the bot says about files that experts add."""

from config.texts import Text

ADD_USAGE = Text("add [COLLECTION]", "添加 [知识库]")
ADD_HELP = Text(
    "experts: send it with files, to add them to the documents",
    "专家：随文件一起发送，把文件加入文档",
)
ADDED_USAGE = Text("added", "已添加")
ADDED_HELP = Text("experts: list added files, to remove one", "专家：查看已添加的文件，可移除")
NO_FILES = Text(
    "I see no file. Attach files to `add`, reply `add` to a message that has some, "
    "or send them to me by DM and then send `add`.",
    "没有看到文件。请随 `添加` 一起发送文件，或用 `添加` 回复带文件的消息，"
    "也可以先私聊把文件发给我，再发送 `添加`。",
)
TOO_MANY = Text(
    "I add up to {limit} files at a time, so I took none. Please send fewer.",
    "一次最多添加 {limit} 个文件，本次未添加，请分批发送。",
)
NAMED_TWICE = Text(
    "Two files are called {name}, so I took only the last.",
    "有多个文件都叫 {name}，只保留了最后一个。",
)
REMARKS = Text("Left out, or read in part", "未添加或未完整读取")
NOTHING_ADDED = Text("Nothing was added.", "没有添加任何文件。")

CONFIRM_TITLE = Text("Add to the documents?", "要加入文档吗？")
CONFIRM_NOTE = Text(
    "I will quote from these files to those readers, in channels too. Until you confirm, "
    "I cite nothing from them.",
    "我会向这些读者引用文件内容，包括在群聊中。确认之前不会引用。",
)
READERS = Text("Who will read them", "谁能阅读")
STAFF = Text("Every employee", "全体员工")
STAFF_AND_GUESTS = Text(
    "Every employee, and guests and people of other organisations", "全体员工，以及访客和外部人员"
)
ON_PLATFORMS = Text("{who}, on {platforms}", "{who}（限 {platforms}）")
FILES = Text("Files", "文件")
REPLACES = Text(
    ": replaces the one that {name} added on {date}", "：将替换 {name} 于 {date} 添加的同名文件"
)
BESIDE = Text(
    ": {source} has the same name, but was not added here, so it stays",
    "：{source} 与它同名，但不是从这里添加的，会继续保留",
)
ADD = Text("Add", "添加")
INSTEAD = Text("Use {collection}", "改为 {collection}")
SENDER_ONLY = Text("Only the person who sent “add” can decide.", "只有发送“添加”的人可以操作。")
EXPIRED = Text(
    "I no longer have these files. Please send them again.", "这些文件已不再保留，请重新发送。"
)
READERS_CHANGED = Text(
    "The readers of this collection have changed. Please look again.",
    "该知识库的读者已变更，请重新确认。",
)
ALREADY_ADDED = Text("These files have been added already.", "这些文件已经添加过了。")

ADDED_TITLE = Text("Added", "已添加")
INDEXING = Text("I am reading them into `{collection}`…", "正在读入 `{collection}`…")
CITED = Text("I now cite them from `{collection}`.", "已加入 `{collection}`，现在就可以引用。")
NOT_ALL = Text(
    "They are kept for `{collection}`, but the index did not take them all. Please tell an admin, "
    "who can send `reindex` and look at the log.",
    "文件已保存到 `{collection}`，但未能全部编入索引。请联系管理员发送 `重建索引` 并查看日志。",
)
NOT_CITED = Text("Not cited yet", "暂时无法引用")
HOW_TO_CHANGE = Text(
    "To replace a file, add one of the same name. To remove one, send “added”.",
    "再添加同名文件即可替换；发送“已添加”可以移除。",
)

LIST_TITLE = Text("Added files ({count:,})", "已添加的文件（{count:,}）")
NONE_ADDED = Text("There are no added files.", "目前没有已添加的文件。")
REMOVE = Text("Remove", "移除")
REMOVE_NUMBER = Text("Remove {number}", "移除 {number}")
REMOVE_TITLE = Text("Remove this file?", "要移除这个文件吗？")
REMOVE_LEAD = Text(
    "I will delete it from `{collection}` and stop citing it.",
    "我会把它从 `{collection}` 删除，不再引用。",
)
REMOVED = Text("{name} has been removed.", "已移除 {name}。")
GONE = Text("That file has been removed or replaced.", "该文件已被移除或替换。")
