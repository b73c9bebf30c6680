"""What the bot says on a list that has pages."""

from config.texts import Text

PREVIOUS = Text("Previous", "上一页")
NEXT = Text("Next", "下一页")
BACK = Text("Back", "返回")
POSITION = Text("Page {number} of {last}.", "第 {number} 页，共 {last} 页。")
