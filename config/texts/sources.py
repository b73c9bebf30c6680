"""What citations say about their source."""

from config.texts import Text

OVERRULED_CHAT = Text("chat, overruled by a document", "聊天记录，以文档为准")
