"""What every feature uses: the services, a message's context, replies, access and the audit."""
