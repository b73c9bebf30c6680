"""The console's checks."""

from config.texts import Text

NEW_QUESTION = Text("A question that must keep working", "需要一直答对的问题")
CHOOSE_SOURCES = Text("Choose its sources", "选择正确来源")
WHICH_ARE_RIGHT = Text("Tick each document that answers it.", "请勾选能回答此问题的文档。")
OTHER_SOURCE = Text("Or another document's path or address", "或填写其他文档的路径或网址")
KEEP = Text("Keep as a check", "加入检查")
NEEDS_SOURCE = Text(
    "Choose at least one document, and only indexed ones that every employee may read.",
    "请至少选择一份文档，且只能选择已索引、全员可读的文档。",
)
TOO_MANY = Text(
    "There can be {most:,} checks. Remove one first.", "最多 {most:,} 项检查，请先移除一项。"
)
NO_CHECKS = Text(
    "Keep questions here with their right sources. Run them after a change to see which got worse.",
    "把问题和正确来源保存在这里。每次改动后运行一遍，就能看出哪些变差了。",
)
RUN = Text("Run all", "全部运行")
RUNNING = Text("Checking: {done:,} of {total:,}", "正在检查：{done:,} / {total:,}")
LAST_RUN = Text("Last run {when}", "上次运行：{when}")
RIGHT_SOURCES = Text("Right sources", "正确来源")
RESULT = Text("Result", "结果")
VERDICTS = {
    "worse": Text("Worse", "变差"),
    "failing": Text("Failing", "未通过"),
    "better": Text("Better", "变好"),
    "passing": Text("Passing", "通过"),
}
PLACE = Text("Place {rank}", "第 {rank} 位")
NOT_AMONG = Text("Not found", "未找到")
WAS = Text("It was in place {rank}.", "此前为第 {rank} 位。")
FIRST_FOUND = Text("First:", "第一位：")
ACCEPT = Text("Accept", "接受")
