"""What the bot says about saved answers, gaps and feedback."""

from config.texts import Text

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
    "The answer is over {limit:,} characters. Shorten it, or add it to the documents as a file.",
    "答案超过 {limit:,} 个字符，请缩短，或以文件形式加入文档。",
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

ANSWER_PART = Text("Answer, part {number}", "答案（第 {number} 部分）")
BOTH_NEEDED = Text("Please write both a question and an answer.", "问题和答案都需要填写。")
QUESTION_TOO_LONG = Text(
    "The question is over {limit:,} characters. Please shorten it.",
    "问题超过 {limit:,} 个字符，请缩短。",
)
TOO_LONG_TO_EDIT = Text(
    "This answer is too long for a form here. Edit it in the console, or in its file.",
    "这条答案太长，无法在这里修改。请在控制台或它的文件中修改。",
)
ANSWER_GONE = Text("This answer no longer exists.", "这条答案已不存在。")
RETRACTED_MEANWHILE = Text(
    "This answer has been retracted or discarded.", "这条答案已被撤回或放弃。"
)
RETRACT_TITLE = Text("Retract this answer?", "要撤回这条答案吗？")
RETRACT_LEAD = Text(
    "I will delete it from `{collection}` and stop citing it. That cannot be undone.",
    "我会把它从 `{collection}` 删除，不再引用。此操作无法撤销。",
)
SAVED_LIST = Text("Saved answers ({count:,})", "已存答案（{count:,}）")
OPEN = Text("Open {number}", "查看 {number}")

# Gaps
GAPS_USAGE = Text("gaps", "知识缺口")
GAPS_HELP = Text(
    "experts: what people ask that the documents do not answer",
    "专家：大家问到、但文档没能回答的问题",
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
    "The last {days} days. When a gap is answered, those who asked are told.",
    "最近 {days} 天。缺口得到解答后，会通知提问的人。",
)
RELATED_NOTE = Text("↳ marks a gap that is related to the one above.", "↳ 表示与上一条相关。")
STILL_FILING = Text(
    "I am still sorting older questions, so the counts will grow.",
    "较早的问题仍在整理中，次数还会增加。",
)
PRIVATE_BY_DOCUMENT = Text(
    "Unanswered in private, by the nearest document", "私下提问且未能回答，按最接近的文档统计"
)
ALL_DOCUMENTS = Text("All documents", "全部文档")
COMMENT_TOO_LONG = Text(
    "A comment takes up to {limit:,} characters. Please shorten it.",
    "说明最多 {limit:,} 个字符，请缩短。",
)
MORE_COMMENTS = Text("More comments: {count}", "另有 {count} 条说明")

GAP_TITLES = {
    "open": Text("A gap in the documents", "知识缺口"),
    "answered": Text("Gap answered", "缺口已解答"),
    "dismissed": Text("Gap dismissed", "缺口已忽略"),
}
GAP_NOTES = {
    "open": Text(
        "An answer is saved for everyone who may read its collection, with your name, "
        "and is sent to those who asked.",
        "答案会署上你的名字，供该知识库的所有读者使用，并发给提问的人。",
    ),
    "answered": Text(
        "The answer is in the documents, and goes to those who asked.",
        "答案已在文档中，并会发给提问的人。",
    ),
    "dismissed": Text(
        "Nobody was told. If it is asked again, it comes back.",
        "没有通知任何人。再有人问到时，它会重新出现。",
    ),
}
HOW_OFTEN = Text("How often", "次数")
UNANSWERED_COUNT = Text("unanswered: {count}", "未能回答 {count} 次")
VOTE_COUNT = Text("Not helpful: {count}", "没帮助 {count} 票")
COMMENT_COUNT = Text("comments: {count}", "说明 {count} 条")
CITED = Text("What I cited", "我引用过")
ALSO_ASKED = Text("Also asked as", "其他问法")
BADLY_RATED = Text("The answer that did not help", "被评为没帮助的回答")
COMMENT_NUMBER = Text("Comment {number}", "说明 {number}")
ANSWER_IT = Text("Answer", "解答")
PUBLIC_QUESTION = Text("Question, as everyone will see it", "问题（所有人可见）")
SAVE_AND_TELL = Text("Save and send", "保存并发送")
ASSIGN = Text("Assign", "指派")
ASSIGN_TITLE = Text("Assign it to which experts?", "指派给哪个知识库的专家？")
ASSIGN_LEAD = Text(
    "It joins their `queue` with its comments, as a question from you. "
    "Those who asked are not named.",
    "它会连同说明一起，以你的名义进入他们的 `待办`，不会透露提问人。",
)
ASSIGNED_TO = Text("Assigned to", "已指派给")
NO_TEAMS = Text(
    "No collection has experts yet. An admin can name them in the settings.",
    "还没有知识库设置专家，管理员可以在设置中添加。",
)
DISMISS = Text("Dismiss", "忽略")
UNDO = Text("Undo", "撤销")
GAP_GONE = Text("This gap is no longer listed.", "这个缺口已不在列表中。")
GAP_CLOSED = Text("This gap has been answered or dismissed meanwhile.", "这个缺口已被解答或忽略。")
OTHER_TEAMS_GAP = Text("This gap is now with other experts.", "这个缺口已由其他专家负责。")

ANSWERED_TITLE = Text("Your question has an answer now", "你问过的问题有答案了")
MAY_BE_ANSWERED = Text("The documents may answer your question now", "文档可能已经能回答你的问题了")
YOU_ASKED = Text("You asked", "你问过")
ANSWER_BY = Text("{name} answers", "{name} 的解答")
NOW_SAYS = Text("What is new", "新的内容")
ASK_AGAIN = Text(
    "If that is not what you needed, ask me again.", "如果这不是你需要的，请再问我一次。"
)

# Feedback
HELPFUL = Text("Helpful", "有帮助")
NOT_HELPFUL = Text("Not helpful", "没帮助")
THANKS = Text("Thanks for the feedback.", "感谢你的反馈。")
SORRY = Text("Sorry that this did not help.", "抱歉，这个回答没有帮到你。")
COMMENT = Text("Add a comment", "补充说明")
COMMENT_LABEL = Text("What was wrong or missing?", "哪里不对，或者缺了什么？")
CONSENT = Text(
    "Show admins and experts my question and comment, without my name",
    "把我的问题和说明匿名提供给管理员和专家",
)
TELL_ADMINS = Text("Tell the admins (anonymously)", "匿名告知管理员")
ADMINS_TOLD = Text(
    "Thanks. Admins and experts will see the question, without your name.",
    "谢谢，管理员和专家会看到这个问题，但不会看到你的名字。",
)
ASK_A_PERSON = Text("Ask a person", "请教专家")
EXPERTS_ONLY = Text(
    "Sorry, only experts and admins can do that.", "抱歉，只有专家和管理员可以这样做。"
)
