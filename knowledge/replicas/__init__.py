"""One index for several replicas: its ledger in PostgreSQL, and one Qdrant collection."""
