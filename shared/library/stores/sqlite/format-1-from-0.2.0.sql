-- What release 0.2.0 wrote to a store file. Every later release must open it, so this file never changes.
CREATE TABLE stampede_entries (
    prefix TEXT NOT NULL, key TEXT NOT NULL, packed BLOB NOT NULL, drop_at REAL NOT NULL, PRIMARY KEY (prefix, key));
CREATE INDEX stampede_entries_by_drop ON stampede_entries (prefix, drop_at);
CREATE TABLE stampede_leases (
    prefix TEXT NOT NULL, key TEXT NOT NULL, owner TEXT NOT NULL, until REAL NOT NULL, PRIMARY KEY (prefix, key));
CREATE INDEX stampede_leases_by_end ON stampede_leases (prefix, until);
CREATE TABLE stampede_notes (
    prefix TEXT NOT NULL, key TEXT NOT NULL, notes INTEGER NOT NULL, last_note TEXT NOT NULL, until REAL NOT NULL,
    PRIMARY KEY (prefix, key));
CREATE INDEX stampede_notes_by_end ON stampede_notes (prefix, until);
CREATE TABLE stampede_sizes (prefix TEXT PRIMARY KEY, entries INTEGER NOT NULL);
CREATE TRIGGER stampede_count_in AFTER INSERT ON stampede_entries BEGIN
    INSERT INTO stampede_sizes VALUES (new.prefix, 1) ON CONFLICT DO UPDATE SET entries = entries + 1;
  END;
CREATE TRIGGER stampede_count_out AFTER DELETE ON stampede_entries BEGIN
    UPDATE stampede_sizes SET entries = entries - 1 WHERE prefix = old.prefix;
  END;
INSERT INTO stampede_entries VALUES ('stampede:', 'loaded', X'FF0F410649026F22046E616D652201E922047768656E4400000000000000007B024EFFFF7FA909F286424EFFFF7FA909F286424ECB0080A909F2864254240006', 4952435838330.0);
INSERT INTO stampede_entries VALUES ('stampede:', '{a}: é', X'FF0F410649023B5A1001000000000000005C0A01783A024E000080A909F286424E000080A909F286424E320080A909F2864254240006', 4952435838331.0);
