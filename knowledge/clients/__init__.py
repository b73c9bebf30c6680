"""What sources and chat adapters share in calling a service."""
