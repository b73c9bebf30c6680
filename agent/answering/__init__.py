"""An answer: its evidence, its draft, and what people may be shown."""
