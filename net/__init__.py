"""An authoritative server, and clients that predict by rollback."""
