"""The services that hold documents, each on a loopback port, as its documentation has it."""
