-- A store file in format 1. Every later release must open it, so this file never changes.
CREATE TABLE stampede_entries (
    prefix TEXT NOT NULL, key TEXT NOT NULL, packed BLOB NOT NULL, drop_at REAL NOT NULL, PRIMARY KEY (prefix, key));
CREATE INDEX stampede_entries_by_drop ON stampede_entries (prefix, drop_at);
CREATE TABLE stampede_leases (
    prefix TEXT NOT NULL, key TEXT NOT NULL, owner TEXT NOT NULL, until REAL NOT NULL, PRIMARY KEY (prefix, key));
CREATE TABLE stampede_sizes (prefix TEXT PRIMARY KEY, entries INTEGER NOT NULL);
CREATE TRIGGER stampede_count_in AFTER INSERT ON stampede_entries BEGIN
    INSERT INTO stampede_sizes VALUES (new.prefix, 1) ON CONFLICT DO UPDATE SET entries = entries + 1;
  END;
CREATE TRIGGER stampede_count_out AFTER DELETE ON stampede_entries BEGIN
    UPDATE stampede_sizes SET entries = entries - 1 WHERE prefix = old.prefix;
  END;
INSERT INTO stampede_entries VALUES ('stampede:', 'k', X'FF0F410549026F22046E616D652201E922047768656E4400000000000000007B024E000000A2941A8D424E000000A2941A8D424E440300A2941A8D42240005', 5798691478227);
