"""Finding out what is wrong with the app's set-up."""

from bot.chat.protocol import ChatError, Check, Refused
from bot.feishu.calls import FeishuCalls
from bot.feishu.manifest import scopes
from config.errors import SetupError
from config.workspace import Workspace

GRANTED = 1
PUBLISH = "then publish a new version of the app"


async def verify(calls: FeishuCalls, workspace: Workspace) -> None:
    try:
        await calls.sign_in()
    except Refused as refusal:
        raise SetupError(
            f"{workspace.settings.feishu.domain} does not accept FEISHU_APP_ID and "
            "FEISHU_APP_SECRET. Copy them from the app's Credentials page; for Lark, also set "
            f"feishu.domain to https://open.larksuite.com. ({refusal})"
        ) from None
    try:
        await calls.bot_id()
    except Refused as refusal:
        raise SetupError(
            f"The app of FEISHU_APP_ID has no working bot. Add the Bot feature, {PUBLISH}. "
            f"({refusal})"
        ) from None


async def diagnose(calls: FeishuCalls, workspace: Workspace) -> list[Check]:
    hint = "Check feishu.domain and feishu.proxy."
    credentials = await Check.of("Feishu credentials and bot", verify(calls, workspace), hint)
    if credentials.problem:
        return [credentials]
    return [
        credentials,
        Check("Feishu permissions", await _missing_scopes(calls, workspace)),
        Check("Feishu contact range", await _empty_range(calls)),
    ]


async def _missing_scopes(calls: FeishuCalls, workspace: Workspace) -> str:
    try:
        listed = (await calls("GET application/v6/scopes")).get("scopes") or ()
    except ChatError as error:
        return f"They cannot be listed; is the app published? ({error})"
    granted = {scope["scope_name"] for scope in listed if scope["grant_status"] == GRANTED}
    missing = [
        f"{name} (to {use})" for name, use in scopes(workspace).items() if name not in granted
    ]
    if not missing:
        return ""
    return (
        f"The app lacks {', '.join(missing)}. Import the output of `askdesk manifest feishu` "
        f"under Permissions & Scopes, {PUBLISH}."
    )


async def _empty_range(calls: FeishuCalls) -> str:
    try:
        reach = await calls("GET contact/v3/scopes")
    except ChatError as error:
        return str(error)
    if any(reach.get(kind) for kind in ("department_ids", "user_ids", "group_ids")):
        return ""
    return (
        "It holds nobody, so everyone counts as an outsider. Set it to all members under "
        f"Permissions & Scopes, {PUBLISH}."
    )
