"""What a turn did, and what it cost."""
