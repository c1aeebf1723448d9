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
