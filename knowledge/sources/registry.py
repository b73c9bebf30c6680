"""The services that documents come from. Each is a folder here, and one line below."""

from knowledge.sources import confluence, feishu, web

SERVICES = (
    feishu.SERVICE,
    confluence.SERVICE,
    web.SERVICE,  # last, since it takes any URL
)
