"""The console's pages on gaps and badly rated answers."""

from config.texts import Text

ANSWER_NOW = Text("What the bot says now", "机器人现在的回答")
KEEP_AS_CHECK = Text("That is right: keep it as a check", "回答正确，加入检查")
SHOWN = Text("What the model was shown", "提供给模型的内容")
NOTHING_SHOWN = Text("No passage of the documents.", "没有提供任何文档段落。")
SEARCHED_FOR = Text("Searched for: {query}", "搜索内容：{query}")
MATCH = Text("Match {score:.0%}", "匹配度 {score:.0%}")

TABS = {
    "/questions": Text("Gaps and bad ratings", "未答和差评"),
    "/questions/documents": Text("By document", "按文档"),
}
TRY = Text("Ask the bot", "试问一下")
REFRESH = Text("Refresh", "刷新")
NO_GAPS = Text(
    "No question has gone badly, among those asked in public or shared by their askers.",
    "在公开提出或经提问人同意共享的问题中，没有未答或差评。",
)
TIMES = Text("Times", "次数")
LAST_ASKED = Text("Last asked", "最近提问")
UNANSWERED = Text("No answer", "未回答")
NOT_HELPFUL = Text("Not helpful: {count}", "差评 {count}")
ASSIGNED = Text("With the experts", "已转专家")
CLOSED = {"answered": Text("Answered", "已解决"), "dismissed": Text("Dismissed", "已忽略")}
BLAMED = Text("Cited in answers that were not helpful", "差评回答引用的文档")
NEAR_PRIVATE = Text("Nearest to unanswered private questions", "与私下未答问题最接近的文档")
ABOUT_PRIVATE = Text(
    "Unanswered in private: {count:,}. Their words are not shown without the asker's consent.",
    "有 {count:,} 个私下提出的问题未得到回答。未经提问人同意，不显示其内容。",
)
NONE = Text("None.", "无。")

WHAT_HAPPENED = Text("What happened", "经过")
BOT_SAID = Text("The bot began", "机器人回答的开头")
COMMENT = Text("Comment", "反馈意见")
NO_RECORD = Text("What was searched is no longer on record.", "搜索记录已不存在。")
FOUND_NOTHING = Text(
    "The search found nothing relevant. If a document does say it in other words, add a term. "
    "Otherwise write an answer.",
    "搜索没有找到相关内容。如果文档用了别的说法，请添加术语；否则请撰写答案。",
)
FOUND_NO_ANSWER = Text(
    "The search found related passages, and the bot saw no answer in them. Write one.",
    "搜索找到了相关段落，但机器人没有从中得出答案。请撰写答案。",
)
RATED_BADLY = Text(
    "The bot answered, and that was not helpful. If what it cited no longer holds, mark it "
    "outdated, or write the right answer.",
    "机器人作了回答，但收到差评。如果引用的文档已不适用，请标为过时，或撰写正确答案。",
)
CITED_OLDER = Text(
    "The bot cited an older version. Open it and exclude it, if nobody needs it any more.",
    "机器人引用了旧版本。如果不再需要，可以打开该文档并排除。",
)
SEARCHED_IN = Text("Searched in: {names}", "搜索范围：{names}")
FOR_OFFICE = Text("For the office: {name}", "所在办公室：{name}")
SEARCH = Text("Search", "搜索")
UNDERSTOOD = Text("Taken as", "理解为")
NOTHING_RELEVANT = Text("nothing relevant", "没有相关内容")
CITED = Text("Cited", "被引用")
OLDER = Text("Older version", "旧版本")
NO_SCORE = Text("Earlier search, or a tool", "来自更早的搜索或工具")
ASKINGS = Text("Each time that it was asked", "历次提问")

WRITE = Text("Write an answer", "撰写答案")
ADD_TERM = Text("Add a glossary term", "添加术语")
HAND_OVER = Text("Ask the experts", "转给专家")
DISMISS = Text("Dismiss", "忽略")
REOPEN = Text("Reopen", "重新打开")
