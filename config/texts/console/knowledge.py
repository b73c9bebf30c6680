"""The console's pages on sources and documents."""

from config.texts import Text

TABS = {
    "/knowledge": Text("Sources", "来源"),
    "/knowledge/documents": Text("Documents", "文档"),
    "/knowledge/uploads": Text("Uploads", "上传"),
    "/knowledge/unreadable": Text("Unreadable", "无法读取"),
    "/knowledge/twins": Text("Twins", "相互矛盾"),
    "/knowledge/glossary": Text("Glossary", "术语表"),
}
REINDEX = Text("Reindex", "重建索引")
EMBEDDING = Text(
    "Passages that are found by their words alone, until they are embedded: {count:,}.",
    "还有 {count:,} 个段落尚未向量化，暂时只能按关键词检索。",
)
DOCUMENT_COUNT = Text("Documents: {count:,}", "{count:,} 份文档")
SOURCE = Text("Source", "来源")
STATE = Text("State", "状态")
DOCUMENTS = Text("Documents", "文档数")
REFRESHED = Text("Last refresh", "上次刷新")
UP_TO_DATE = Text("Up to date", "正常")
PARTLY = Text("Has problems", "部分异常")
FAILING = Text("Failing", "失败")
NOT_LISTED = Text("Not refreshed yet", "尚未刷新")
LEFT_OUT = Text("{count:,} left out", "另有 {count:,} 份未收录")
ALL_PROBLEMS = Text("See all {count:,}", "查看全部 {count:,} 项")
UNNAMED_PROBLEMS = Text(
    "Unreadable or held, and not to be named here: {count:,}. On the server, askdesk reindex and "
    "askdesk held list them.",
    "有 {count:,} 项无法读取或被暂扣，名称不能在此显示。可在服务器上运行 askdesk reindex 和 "
    "askdesk held 查看。",
)
WHY = Text("Why", "原因")
ALL_READ = Text("Every open document could be read.", "所有公开文档都能读取。")

EXPERTS = Text("Experts", "专家")
NO_EXPERTS = Text("none", "暂无")
CONFIRM_EXPERT = Text("Confirm", "确认")
SUSPENDED_EXPERT = Text(
    "From a backup: not an expert until confirmed", "来自备份，确认后才恢复专家身份"
)
NOT_FOR_ADMINS = Text(
    "Some questions here were shared with its experts and not with admins. "
    "To make an admin an expert of it, name them in askdesk.yaml.",
    "此知识库有些问题仅限专家查看。如需让管理员担任其专家，请在 askdesk.yaml 中设置。",
)
ABOUT_EXPERTS = Text(
    "They get this collection's questions, and may add answers and documents to it. "
    "Those named in askdesk.yaml are removed there.",
    "专家会收到此知识库的问题，并可为其添加答案和文档。askdesk.yaml 中的专家需在该文件中移除。",
)
ADD_EXPERT = Text("Add an expert", "添加专家")
NO_SUCH_PERSON = Text(
    "No connected platform has an employee or a group by that email or id.",
    "已接入的平台上没有使用该邮箱或 ID 的员工或用户组。",
)

NAME = Text("Title or path", "标题或路径")
VIEWS = {
    "old": Text("Much cited, over a year old", "常被引用但已超过一年"),
    "uncited": Text("Never cited", "从未被引用"),
    "partly": Text("Read in part", "未能完整读取"),
    "outdated": Text("Marked outdated", "已标为过时"),
    "excluded": Text("Excluded", "已排除"),
}
DATE = Text("Date", "日期")
CITED = Text("Cited", "引用次数")
CITED_TIMES = Text("Citations: {count:,}, last on {when}", "被引用 {count:,} 次，最近一次 {when}")
EXCLUDE = Text("Exclude", "排除")
INCLUDE = Text("Include again", "恢复使用")
ORIGINAL = Text("Open the original", "打开原文")
AS_READ = Text("This is the document as the bot has read it.", "以下是机器人读到的内容。")
CLIPPED = Text(
    "This is how the section begins. The bot has all {length:,} characters.",
    "这里只显示本节的开头，机器人已读取全部 {length:,} 个字符。",
)

FILES = Text("Files, up to {megabytes} MB in all", "文件（合计不超过 {megabytes} MB）")
UPLOAD = Text("Upload", "上传")
AUDIENCE = Text("Collection, and who will read them", "知识库及其读者")
ABOUT_UPLOADS = Text(
    "A file replaces an upload of the same name in that collection.",
    "同一知识库中已上传的同名文件会被替换。",
)
NO_FILE = Text("Choose a file.", "请选择文件。")
NO_UPLOADS = Text("No file has been uploaded.", "还没有上传过文件。")
SIZE = Text("Size", "大小")
UNNAMED_FILE = Text("A colleague's file", "同事上传的文件")
NOT_INDEXED = Text("Not indexed", "未索引")
REPLACE = Text("Replace", "替换")
OTHER_FORMAT = Text(
    "Choose a {suffix} file, or remove the old one and upload the new one.",
    "请选择 {suffix} 文件，或先移除旧文件再上传新文件。",
)

ABOUT_TWINS = Text(
    "These say nearly the same, with different figures. Mark the one that no longer holds.",
    "这些文档措辞几乎相同，数字却不一致。请把不再适用的一份标为过时。",
)
NO_TWINS = Text("The last look found no twins that disagree.", "上次查找未发现相互矛盾的文档。")
LOOK_AGAIN = Text("Look again", "重新查找")

NO_TERMS = Text(
    "Add a term where people and the documents use different words for one thing.",
    "大家的说法和文档的叫法不同时，可以在这里添加术语。",
)
ADDED_BY = Text("Added by", "添加者")
TERM_NEEDS_WORDS = Text("Write a word in each field.", "请在两栏中都填写词语。")
TERM_IN_SETTINGS = Text(
    "That term is in askdesk.yaml. Change it there.", "该术语在 askdesk.yaml 中，请在那里修改。"
)
OTHERS_TERM = Text(
    "Someone else added that term. They or an admin can change it.",
    "该术语由他人添加，只有添加者或管理员可以修改。",
)
