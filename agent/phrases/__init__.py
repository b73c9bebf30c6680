"""Recognises what people type, without a model."""
