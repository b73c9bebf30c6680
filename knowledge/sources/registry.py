"""The services that documents come from. Each is a folder here, and one line below."""

from knowledge.sources import confluence, drive, feishu, notion, slack, web

SERVICES = (
    feishu.SERVICE,
    drive.SERVICE,
    notion.SERVICE,
    slack.SERVICE,
    confluence.SERVICE,
    web.SERVICE,  # last, since it takes any URL
)
