"""The web console, in which admins and experts see how the bot does and mend what is wrong."""
