-- What lets a briefing be read from indexes, however many memories there are.

CREATE VIEW briefed_items AS
SELECT id, name, kind, description, stage_status, stage_gate, updated, favorite, project,
       iif(kind IN ('constraint', 'stage', 'convention'), kind, 'other') AS section
FROM items WHERE invalid_at IS NULL AND kind != 'note';

CREATE INDEX items_briefed
ON items (project, iif(kind IN ('constraint', 'stage', 'convention'), kind, 'other'), updated, id,
          favorite, kind, name, description, stage_status, stage_gate, invalid_at)
WHERE invalid_at IS NULL AND kind != 'note';

CREATE INDEX items_starred ON items (project, updated) WHERE favorite = 1;

-- The active items of each kind. Counting them afresh would take as long as all the rest.
CREATE TABLE item_counts (
  project TEXT NOT NULL,
  kind TEXT NOT NULL,
  active INTEGER NOT NULL,
  PRIMARY KEY (project, kind)
) WITHOUT ROWID;

CREATE TRIGGER item_counted AFTER INSERT ON items BEGIN
  INSERT INTO item_counts VALUES (new.project, new.kind, new.invalid_at IS NULL)
  ON CONFLICT DO UPDATE SET active = active + excluded.active;
END;

CREATE TRIGGER item_recounted AFTER UPDATE OF project, kind, invalid_at ON items BEGIN
  UPDATE item_counts SET active = active - (old.invalid_at IS NULL)
  WHERE project = old.project AND kind = old.kind;
  INSERT INTO item_counts VALUES (new.project, new.kind, new.invalid_at IS NULL)
  ON CONFLICT DO UPDATE SET active = active + excluded.active;
END;

CREATE TRIGGER item_uncounted AFTER DELETE ON items BEGIN
  UPDATE item_counts SET active = active - (old.invalid_at IS NULL)
  WHERE project = old.project AND kind = old.kind;
END;
