"""What adapters call, and what starts it all: the front desk, intake, the router, the server."""
