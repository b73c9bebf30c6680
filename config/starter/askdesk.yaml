# Settings for Dustling Robotics (尘灵机器人), an invented maker of robot vacuums.
# Put your own documents in place of its folders, then run `askdesk doctor`.
# Paths start at this folder. Tokens and keys go in .env.

timezone: Asia/Shanghai

# Without a model, answers are quotations from the documents.
# model:
#   name: openai:qwen3.7-max              # provider:model
#   base_url: http://127.0.0.1:8000/v1    # for any OpenAI-compatible server
#   api_key_env: OPENAI_API_KEY           # the variable that holds its key

# Who may run `reindex`. A person is an email, slack:U… or feishu:ou_…
admins: [admin@example.com]

collections:
  handbook:
    access: open                          # every employee may read it
    description: Expenses, IT, remote work, offices and colleagues · 报销、IT、远程办公、办公室与同事
    sources: [docs/handbook]
    experts: [admin@example.com, approver@example.com]    # who is asked when the bot has no answer
    examples:
      - How many vacation days do I get?
      - 上海员工每年有几天年假？

  shanghai:
    access: open
    description: Leave, travel and onboarding in Shanghai · 上海的休假、差旅与入职
    sources: [docs/shanghai]
    experts: [admin@example.com]

  us:
    access: open
    description: Leave in the United States · 美国的休假
    sources: [docs/us]
    experts: [approver@example.com]

  support:
    access: open
    description: Using and caring for the D7 robot vacuum · D7 扫地机器人的使用与保养
    sources: [docs/support]
    experts: [admin@example.com]
    examples:
      - What does error E04 mean?
      - 梅雨季节怎么保养扫地机器人？

  finance:
    access: restricted                    # released one request at a time, by an approver
    # Everyone sees the description and the examples, so keep secrets out of them.
    description: Quarterly revenue, profit, budgets and forecasts · 季度营收、利润、预算与财务预测
    sources: [restricted/finance]
    level: Confidential
    approvers: [approver@example.com]
    # readers: [cfo@example.com]          # people who need no approval
    examples:
      - What was our revenue in Q3 2026?
      - 2027 年的研发预算是多少？

# People are answered from their own office's collections, unless they name another office.
offices:
  Shanghai: {collections: [shanghai], aliases: [上海, China, 中国], timezone: Asia/Shanghai}
  US: {collections: [us], city: Seattle, aliases: [United States, USA, 美国, 西雅图]}

# One row for each person and month. People see only their own, by asking for "report".
reports:
  records: usage/records.csv
  person: email                           # the column that names the person
  month: month
  columns:                                # what people see; without this, columns of figures
    [Home profile, Coverage, Area cleaned, Cleaning runs, Side brush left, Filter left,
     Compared with similar homes]
