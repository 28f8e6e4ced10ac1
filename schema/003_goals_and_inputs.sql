-- Format version 3. docs/schema.md describes each column.

-- Nothing uses this column any longer. Dropping it would make SQLite look into every view, which tunedb's
-- connections do not allow.
UPDATE sweep SET resumed_fingerprint = NULL;

-- What a sweep's results were seen to depend on. docs/schema.md describes each kind.
CREATE TABLE dependency (
  sweep INTEGER NOT NULL REFERENCES sweep,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  digest TEXT NOT NULL,
  PRIMARY KEY (sweep, kind, name, digest)
) WITHOUT ROWID;

-- The goal that the benchmark declares, and what the last search's flags put in its place.
ALTER TABLE sweep ADD COLUMN declared_objective TEXT;
ALTER TABLE sweep ADD COLUMN declared_requirements TEXT;
ALTER TABLE sweep ADD COLUMN asked_objective TEXT;
ALTER TABLE sweep ADD COLUMN asked_requirements TEXT;

-- Only build directories and CCCL's files name a toolkit and leave base's values open.
ALTER TABLE sweep ADD COLUMN cccl_score INTEGER NOT NULL DEFAULT 0;
UPDATE sweep SET cccl_score = toolkit != 'unknown' AND base_values IS NULL;

-- The labels of the variants, where they are listed, and how Python spells values such as None.
ALTER TABLE sweep ADD COLUMN listed_variants TEXT;
ALTER TABLE sweep ADD COLUMN python_literals TEXT;

ALTER TABLE state ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

-- The extremes of a metric whose value changed from turn to turn.
ALTER TABLE metric ADD COLUMN least REAL;
ALTER TABLE metric ADD COLUMN greatest REAL;

-- What a verification decided in each state, and by which rules.
ALTER TABLE measurement ADD COLUMN verdict TEXT;
ALTER TABLE trial ADD COLUMN judged_by TEXT;
ALTER TABLE trial ADD COLUMN margin REAL;

-- Whether a trial's output was checked, and how or why not.
ALTER TABLE trial ADD COLUMN checked TEXT;
ALTER TABLE trial ADD COLUMN check_note TEXT;
