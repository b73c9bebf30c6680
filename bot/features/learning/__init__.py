"""How the knowledge base improves with use: feedback, experts, saved answers and gaps."""
