"""The `console` command, and the pages before a session."""

from config.texts import Text

USAGE = Text("console", "控制台")
HELP = Text("For admins and experts: a link to the console", "管理员和专家：获取控制台的登录链接")
LINK = Text(
    "[Open the console]({link})\n\nThe link works once, for ten minutes. Do not pass it on.",
    "[打开控制台]({link})\n\n链接十分钟内有效，只能使用一次，请勿转发。",
)
ONLY_LOCAL = Text(
    "It opens only on the machine that runs me, until http.public_url is set.",
    "未设置 http.public_url 时，只能在运行我的机器上打开。",
)
NO_ROLE = Text("The console is for admins and experts.", "控制台仅供管理员和专家使用。")
HEADING = Text("{name} console", "{name} 控制台")
WORKS_ONCE = Text("This link works once.", "此链接只能使用一次。")
SIGN_IN = Text("Sign in", "登录")
LINK_SPENT = Text(
    "This link has been used, or has expired. Send “console” to the bot for a new one.",
    "此链接已使用或已过期。请私聊机器人发送“控制台”获取新链接。",
)
SIGNED_OUT = Text(
    "You are signed out. Send “console” to the bot for a link.",
    "你尚未登录。请私聊机器人发送“控制台”获取登录链接。",
)
