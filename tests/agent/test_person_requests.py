from agent.phrases.person_requests import asks_for_a_person, only_asks_for_a_person

BARE = """can i talk to a human
I’d like to speak with a real person please
put me through to someone
human please
is there a real person i can talk to?
Could you pass this on to an expert?
转人工
我想找个真人聊聊
能不能帮我联系一下专家"""
WITH_A_SUBJECT = """my vpn keeps dropping, can I talk to someone?
i need to speak to a human about my payslip
报销单被退回了，帮我转人工"""
OTHER = """Who do I talk to about parking?
do i need to ask someone before I book a flight?
How can I contact human resources?
can i talk to human resources about this
I need a human resources form
公司能用人工智能工具吗
维修的人工费是多少"""


def test_a_wish_for_a_person_is_told_from_a_question_about_people():
    for texts, expected in ((BARE, (True, True)), (WITH_A_SUBJECT, (True, False))):
        for text in texts.splitlines():
            assert (asks_for_a_person(text), only_asks_for_a_person(text)) == expected, text
    assert not list(filter(asks_for_a_person, OTHER.splitlines()))
