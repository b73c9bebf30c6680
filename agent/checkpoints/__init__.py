"""Conversations and paused calls, as LangGraph stores them."""
