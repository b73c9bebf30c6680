"""How the knowledge base improves with use: feedback, gaps, saved answers and added files."""
