"""The console's overview."""

from config.texts import Text

PERIOD = Text("Period", "时间范围")
PERIODS = {
    "week": Text("7 days", "7 天"),
    "month": Text("30 days", "30 天"),
    "quarter": Text("13 weeks", "13 周"),
    "year": Text("12 months", "12 个月"),
}
FROM = Text("From", "起始日期")
TREND = Text("Its trend. The CSV has the figures.", "趋势图，具体数字见 CSV。")
QUESTIONS = Text("Questions", "提问数")
ANSWERED = Text("Answered", "回答率")
HELPFUL = Text("Rated helpful", "好评率")
PEOPLE = Text("People", "使用人数")
HAND_OVERS = Text("Handed to a person", "转人工次数")
WAIT = Text("Median wait for a person", "人工等待时间（中位数）")
SPEED = Text("Mean time to answer", "平均回答用时")
TOKENS = Text("Tokens", "Token 用量")
COST = Text("Cost", "费用")
HOURS = Text("hours", "小时")
SECONDS = Text("seconds", "秒")

SETUP = Text("Setting up", "初始设置")
STEPS_LEFT = Text("{count} to do", "还有 {count} 步")
STEP_DONE = Text("Done", "完成")
STEP_OPEN = Text("To do", "待办")
STEP_DOCUMENTS = (
    Text("Give every collection documents", "为每个知识库添加文档"),
    Text(
        "Upload some under Knowledge, or name their sources in askdesk.yaml.",
        "在“知识”中上传，或在 askdesk.yaml 中填写来源。",
    ),
)
STEP_MODEL = (
    Text("Choose a model", "选择模型"),
    Text(
        "Set model in askdesk.yaml. Until then, answers are quotations.",
        "在 askdesk.yaml 中设置 model。在此之前，回答只是原文摘录。",
    ),
)
STEP_PLATFORM = (
    Text("Connect Slack or Feishu", "接入 Slack 或飞书"),
    Text(
        "Put the app's credentials in .env, then run askdesk serve.",
        "把应用凭证写入 .env，然后运行 askdesk serve。",
    ),
)
STEP_EXPERTS = (
    Text("Name each open collection's experts", "为每个公开知识库指定专家"),
    Text(
        "Under Knowledge. They get the questions that the bot cannot answer.",
        "在“知识”中指定。机器人答不了的问题会转给他们。",
    ),
)
STEP_QUESTION = (
    Text("Ask a first question", "提出第一个问题"),
    Text("Write to the bot, or mention it in a channel.", "私聊机器人，或在群里提及它。"),
)
STEP_CHECKS = (
    Text("Keep a few checks", "保存几项检查"),
    Text(
        "Under Checks. They show when a change makes answers worse.",
        "在“检查”中添加，改动使回答变差时即可发现。",
    ),
)
DOCTOR = Text("What doctor finds", "诊断结果")
RUN_DOCTOR = Text("Run doctor", "运行诊断")
ABOUT_DOCTOR = Text(
    "It tries the platforms, the people in the settings, the model and the index.",
    "诊断会检查平台、设置中的人员、模型和索引。",
)
TO_FIX = Text("{count} to fix", "{count} 项待修复")
FIX = Text("Fix", "待修复")
FINE = Text("OK", "正常")
