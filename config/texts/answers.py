"""What the bot says while it answers, and when it cannot."""

from config.texts import Text

SEARCHING = Text("Searching the documents…", "正在查找文档…")
USING_TOOL = Text("Using {tool}…", "正在使用 {tool}…")

PAGE = Text("page {page}", "第 {page} 页")
SLIDE = Text("slide {slide}", "第 {slide} 张幻灯片")

GREETING = Text(
    "Hello! Ask me anything that the company's documents cover. Send `help` for examples.",
    "你好！公司文档里有的内容，都可以问我。发送 `帮助` 可查看示例。",
)
WELCOME = Text("Happy to help.", "很高兴能帮到你。")
QUOTING = Text("Here is what the documents say, word for word:", "以下是文档中的原文：")
QUOTING_FILE = Text(
    "Here is what the attached {name} says, word for word:", "以下是附件 {name} 中的原文："
)
QUOTING_NOT_FILE = Text(
    "I did not find this in what was attached. Here is what the documents say, word for word:",
    "附件中没有找到相关内容。以下是公司文档中的原文：",
)
QUOTING_RELEASED = Text(
    "Here is what was released to you, word for word:", "以下是已批准你查阅的原文："
)
ALSO = Text("The same passage also says:", "同一段中还提到：")
SEE_ALSO = Text("This may bear on it too:", "以下内容也可能相关：")
CLOSEST = Text(
    "The documents may not answer this. Here is what comes closest:",
    "文档中不一定有答案。以下是最接近的原文：",
)
CLOSEST_WITH_FILES = Text(
    "The attached files and the documents may not answer this. Here is what comes closest:",
    "附件和文档中不一定有答案。以下是最接近的原文：",
)
NOT_IN_FILES = Text(
    "I could not find this in the documents, nor in what was attached.",
    "我在文档和附件中都没有找到相关内容。",
)
ATTACHED = Text("(attached)", "（附件）")
OUTDATED = Text("(outdated)", "（旧版）")
MEANWHILE = Text(
    "What you can already read may not answer this. Here is what comes closest:",
    "你已能查阅的内容中不一定有答案。以下是最接近的原文：",
)
NOTED = Text(
    "All right. If there is more that you want to know, ask me in a full sentence.",
    "好的。还想了解什么，请用完整的句子问我。",
)
CANNOT_SUMMARISE = Text(
    "I need a language model to summarise, and have none at the moment. "
    "Ask me a question, and I will quote what answers it.",
    "总结需要语言模型，但目前没有可用的模型。你可以直接提问，我会引用相关的原文。",
)
MAY_BE_RESTRICTED = Text(
    "This may be a matter for `{collection}`, which is restricted, so I have not looked there. "
    "Nothing is sent to its approvers unless you press **Request access**.",
    "这个问题可能属于受限知识库 `{collection}`，我没有查阅其中的内容。"
    "只有你点击 **申请查阅** 后，问题才会提交给审批人。",
)
REQUEST_IT = Text("Request access", "申请查阅")
REQUESTED = Text("You have requested this already.", "你已经申请过了。")
OFFER_ENDED = Text("That conversation has ended. Please ask again.", "那次对话已结束，请重新提问。")
TOOL_SAID = Text("`{tool}` ran, and said:", "已执行 `{tool}`，结果如下：")
NOT_IN_DOCUMENTS = Text(
    "I could not find this in the documents. Other words, or more detail, may help.",
    "我在文档中没有找到相关内容。可以换个说法，或补充一些细节。",
)
MODEL_DOWN = Text(
    "The language model is unavailable right now, so I can only quote the documents.",
    "语言模型暂时不可用，我现在只能引用文档原文。",
)
TOO_MANY_STEPS = Text(
    "I could not finish this in a reasonable number of steps. Please ask a narrower question.",
    "这个问题步骤太多，我没能完成。请把问题问得更具体一些。",
)
FAILED = Text(
    "Something went wrong on my side. Please try again; an admin can look up turn {turn}.",
    "我这边出了点问题，请再试一次。管理员可以查看记录 {turn}。",
)
OUTCOME_UNKNOWN = Text(
    "I was interrupted after starting {tool}, and cannot tell whether it took effect. "
    "I have not run it again: please check before you ask once more.",
    "我在开始执行 {tool} 之后被中断，无法确定它是否已生效。我没有重新执行，请先确认再提出请求。",
)
TOO_LONG = Text(
    "That message is too long for me: the limit is {limit:,} characters.",
    "这条消息太长了，上限是 {limit:,} 个字符。",
)
TOO_LATE = Text(
    "Sorry, I was offline when you wrote. If you still need an answer, please ask again.",
    "抱歉，你发消息时我不在线。如果还需要回答，请再问一次。",
)
UNVERIFIED = Text(
    "I could not check who you are, so I cannot answer. Please try again, or tell an admin.",
    "我无法核实你的身份，暂时不能回答。请稍后再试，或联系管理员。",
)
NOTHING_FOR_GUESTS = Text(
    "Sorry, none of my documents are available to you here.",
    "抱歉，这里没有向你开放的文档。",
)
MOVED_FOR_GUESTS = Text(
    "People from outside the company may be able to read this chat, so I will answer by DM.",
    "这个会话可能有公司以外的人，我会私信回答你。",
)
MOVED = Text(
    "This is for your eyes only, so I will answer by DM.",
    "这些内容仅供你本人查看，我会私信回答你。",
)
ONE_MOMENT = Text("One moment: the answer follows.", "请稍等，回答马上就来。")
DM_FAILED = Text(
    "I could not send you a DM. Please open a chat with me and ask there.",
    "我无法给你发私信。请先打开与我的单聊，再在那里提问。",
)
STARTED_AFRESH = Text(
    "Access has changed, so I started this conversation afresh.",
    "访问权限有变化，本次对话已重新开始。",
)
YOU_ASKED = Text("You asked", "你的问题")
RECORDED = Text(
    "{level} · Your access was recorded at {time}. Please do not pass this on.",
    "{level} · 本次访问已于 {time} 记录，请勿转发。",
)
RESTRICTED = Text("Restricted", "受限")
ASK_BY_DM = Text("Ask by DM, with my access", "按我的权限私信回答")
ANSWERING_BY_DM = Text(
    "The answer comes by DM, from all that you may read.", "我会根据你有权阅读的全部内容私信回答。"
)
OVERRULED_CHAT = Text("chat, overruled by a document", "聊天记录，以文档为准")
