"""The console's pages on gaps and badly rated answers."""

from config.texts import Text

ANSWER_NOW = Text("What the bot says now", "机器人现在的回答")
KEEP_AS_CHECK = Text("That is right: keep it as a check", "回答正确，加入检查")
SHOWN = Text("What the model was shown", "提供给模型的内容")
NOTHING_SHOWN = Text("No passage of the documents.", "没有提供任何文档段落。")
SEARCHED_FOR = Text("Searched for: {query}", "搜索内容：{query}")
MATCH = Text("Match {score:.0%}", "匹配度 {score:.0%}")
WOULD_ACT = Text(
    "The model wanted to run {tool}, which may change something. Ask that in chat.",
    "模型想调用 {tool}，这可能会产生实际改动。请在聊天中提问。",
)
