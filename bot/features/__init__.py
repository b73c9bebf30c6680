"""What the bot can do. Each feature plugs into the desk, and the desk imports none."""
