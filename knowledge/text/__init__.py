"""Words, names, numbers and dates, in Chinese and English."""
