"""The frame, and the words that several pages share."""

from config.texts import Text

CONSOLE = Text("Console", "控制台")
SECTIONS = {
    "overview": Text("Overview", "概览"),
    "questions": Text("Questions", "问题"),
    "helpdesk": Text("Helpdesk", "服务台"),
    "knowledge": Text("Knowledge", "知识"),
    "checks": Text("Checks", "检查"),
    "access": Text("Access", "权限"),
}
SKIP = Text("Skip to the content", "跳到正文")
ADMIN = Text("Admin", "管理员")
EXPERT = Text("Expert", "专家")
IN_PLAYGROUND = Text("Changes stay in the playground.", "更改只在体验环境中生效。")
OTHER_LANGUAGE = Text("中文", "English")
SIGN_OUT = Text("Sign out", "退出")
THEME = Text("Switch between light and dark", "切换浅色或深色")

ALL = Text("All", "全部")
ANY = Text("Any", "不限")
COLLECTION = Text("Collection", "知识库")
DOCUMENT = Text("Document", "文档")
OFFICE = Text("Office", "办公室")
PERSON = Text("Person", "人员")
QUESTION = Text("Question", "问题")
WHEN = Text("When", "时间")
EMAIL_OR_ID = Text("Email, or the id that “whoami” shows", "邮箱，或“我是谁”显示的 ID")
ACCESS = {
    "open": Text("Open", "公开"),
    "source": Text("As at the source", "按来源权限"),
    "restricted": Text("Restricted", "受限"),
}
EXCLUDED = Text("Excluded", "已排除")
OUTDATED = Text("Outdated", "已过时")
NOT_SHOWN = Text("A document that is gone, or not for everyone", "已删除或非全员可读的文档")
NO_MATCH = Text("Nothing matches.", "没有符合条件的内容。")
TERM = Text("What people say", "大家的说法")
MEANING = Text("What the documents call it", "文档中的叫法")

SHOW = Text("Show", "显示")
SEARCH = Text("Search", "搜索")
EXPORT = Text("Export CSV", "导出 CSV")
REMOVE = Text("Remove", "移除")
SURE = Text("This cannot be undone. Go on?", "此操作无法撤销，确定继续吗？")
ASK_AGAIN = Text("Ask again", "再问一次")
ADD_TERM = Text("Add the term", "添加术语")
ANSWER = Text("Answer", "答案")
SAVE_ANSWER = Text("Save the answer", "保存答案")
FOR_EVERYONE = Text(
    "Everyone who may read the collection will see both. Leave out anything personal.",
    "问题和答案对该知识库的所有读者可见，请勿包含个人信息。",
)
MARK_OUTDATED = Text("Mark outdated", "标为过时")
MARK_CURRENT = Text("Mark current", "取消过时标记")

WORKING = Text("Working…", "正在处理…")
INDEXING = Text("Indexing…", "正在更新索引…")
FINISHED = Text("Finished. Reload the page to see the result.", "已完成，刷新页面即可查看结果。")
DONE = {
    "saved": Text("Saved.", "已保存。"),
    "removed": Text("Removed.", "已移除。"),
    "term added": Text("Added. Searches now take each for both.", "已添加，搜索时两种说法通用。"),
    "check added": Text("Kept as a check.", "已加入检查。"),
    "excluded": Text("Excluded. No search finds it now.", "已排除，搜索不会再找到它。"),
    "outdated": Text(
        "Marked outdated. It now gives way to other documents, and is labelled as older.",
        "已标为过时。它将让位于其他文档，并注明是旧版本。",
    ),
    "answer saved": Text("Saved. Ask again to see it used.", "已保存，可以再问一次看看效果。"),
    "assigned": Text("The experts have been asked.", "已转给专家。"),
    "sent": Text("Sent.", "已发送。"),
    "passed": Text("Passed on.", "已转交。"),
    "uploaded": Text("Added.", "已添加。"),
    "unmarked": Text("The mark is off.", "已取消标记。"),
}

YOU_WROTE = Text("What you wrote", "你填写的内容")
NOT_FOUND = Text("There is nothing here that you may see.", "内容不存在，或你无权查看。")
ADMINS_ONLY = Text("This is for admins only.", "此功能仅限管理员。")
EMPTY_FIELD = Text("A field that is needed was left empty.", "有必填项未填写。")
TOO_LONG = Text("That field takes up to {longest:,} characters.", "该项最多 {longest:,} 个字符。")
TOO_LARGE = Text("That is larger than {megabytes} MB.", "内容超过 {megabytes} MB。")
STALE_FORM = Text(
    "That form is not from this session. Open its page again.", "该表单已失效，请重新打开页面。"
)
UNAVAILABLE = Text(
    "Something that this needs does not answer. Try again in a moment.",
    "所需的服务暂时没有响应，请稍后再试。",
)
FAILED = Text("That failed. The server's log says why.", "操作失败，原因见服务器日志。")
