"""The list of features."""

from bot.desk.feature import Feature
from bot.desk.notices import Notices
from bot.desk.services import Services
from bot.desk.settings_in_force import SettingsInForce
from bot.features.admin.alerts import Alerts
from bot.features.admin.reindex import Reindexing
from bot.features.admin.reload import Reloading
from bot.features.admin.retention import RetentionSchedule
from bot.features.admin.status import Status
from bot.features.approvals.buttons import ApprovalButtons
from bot.features.approvals.card_delivery import CardDelivery
from bot.features.approvals.commands import ApprovalCommands
from bot.features.approvals.deadlines import Deadlines
from bot.features.approvals.erasure import RequestErasure
from bot.features.approvals.grants import Grants
from bot.features.approvals.held_documents import HeldDocuments
from bot.features.approvals.request_button import RequestButton
from bot.features.ask_by_dm import AskByDm
from bot.features.confirmations import Confirmations
from bot.features.console_sign_in import ConsoleLinks
from bot.features.helpdesk.buttons import HelpdeskButtons
from bot.features.helpdesk.delivery import HelpdeskDelivery
from bot.features.helpdesk.offers import PersonOffers
from bot.features.helpdesk.queue import Queue
from bot.features.helpdesk.reminders import Reminders
from bot.features.helpdesk.upgrading import OlderQuestions
from bot.features.learning.feedback import Feedback
from bot.features.learning.gaps.closing import GapClosing
from bot.features.learning.gaps.commands import GapReports
from bot.features.learning.given_answers import GivenAnswers
from bot.features.learning.publishing import Publishing
from bot.features.learning.saved.commands import SavedAnswerCommands
from bot.features.learning.uploads.commands import AddingFiles
from bot.features.reports.commands import Reports
from bot.features.reports.subscriptions import Subscriptions
from bot.turns.erasure import OutdatedWords


def installed_features(services: Services, in_force: SettingsInForce) -> list[Feature]:
    """Their hooks run in this order, and `help` lists their commands in it."""
    return [
        Notices(services),
        OutdatedWords(services),
        ApprovalCommands(services),
        ApprovalButtons(services),
        RequestButton(services),
        CardDelivery(services),
        RequestErasure(services),
        Deadlines(services),
        Grants(services),
        GivenAnswers(services),
        Feedback(services),
        AskByDm(services),
        Reports(services),
        Subscriptions(services),
        Confirmations(services),
        PersonOffers(services),
        Queue(services),
        HelpdeskButtons(services),
        OlderQuestions(services),
        HelpdeskDelivery(services),
        Reminders(services),
        SavedAnswerCommands(services),
        AddingFiles(services),
        Publishing(services),
        GapReports(services),
        GapClosing(services),
        ConsoleLinks(services),
        Reindexing(services),
        HeldDocuments(services),
        Status(services),
        RetentionSchedule(services),
        Reloading(services, in_force),
        Alerts(services),
    ]
