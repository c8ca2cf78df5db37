-- Format version 2. Paths inside the workspace are relative, so that it can be moved.
-- Every column named `guideline` holds an id from `identities`.

-- Each guideline and sheet of briefs that has been used, and how to know its file again after a move.
CREATE TABLE IF NOT EXISTS identities (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    place TEXT,  -- NULL once another file has taken it.
    record TEXT NOT NULL,
    UNIQUE (kind, place)
);

-- All that an image was judged by: guideline text, rubric, pass mark, references and calibration.
CREATE TABLE IF NOT EXISTS standards (id TEXT PRIMARY KEY, record TEXT NOT NULL);

-- An image that was checked is a run of one attempt.
CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY,
    created TEXT NOT NULL,
    request TEXT NOT NULL,  -- Without any key.
    standard TEXT NOT NULL REFERENCES standards,
    record TEXT NOT NULL,
    guideline TEXT NOT NULL DEFAULT '',
    batch_row TEXT,  -- The identity of the row that it was made for. Empty if format 1 did not say which.
    listed INTEGER NOT NULL DEFAULT 0  -- Among the studio's recent runs.
);
CREATE INDEX IF NOT EXISTS runs_by_time ON runs (created);
CREATE INDEX IF NOT EXISTS runs_by_row ON runs (batch_row);

-- Every candidate of every round.
CREATE TABLE IF NOT EXISTS attempts (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs,
    number INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    draft INTEGER NOT NULL,
    chosen INTEGER NOT NULL,
    standard TEXT NOT NULL REFERENCES standards,
    record TEXT NOT NULL,
    UNIQUE (run, number, seed, draft)
);

-- What each standard made of a chosen attempt. An edited guideline adds a row and leaves the old one.
CREATE TABLE IF NOT EXISTS verdicts (
    attempt INTEGER NOT NULL REFERENCES attempts,
    standard TEXT NOT NULL REFERENCES standards,
    critique TEXT NOT NULL,
    PRIMARY KEY (attempt, standard)
);

CREATE TABLE IF NOT EXISTS overrides (
    image TEXT NOT NULL,  -- The hash of its content.
    guideline TEXT NOT NULL,  -- Or, from format 1, `unclaimed:NAME` or `ambiguous:NAME`.
    criterion TEXT NOT NULL,  -- Empty for the score.
    record TEXT NOT NULL,
    PRIMARY KEY (image, guideline, criterion)
);

CREATE TABLE IF NOT EXISTS calibrations (
    guideline TEXT NOT NULL,
    judge TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (guideline, judge)
);

-- Each chosen attempt, with the designer's marks and just what a search needs, so that a search reads no critique.
CREATE TABLE IF NOT EXISTS library (
    attempt INTEGER PRIMARY KEY REFERENCES attempts,
    run TEXT NOT NULL REFERENCES runs,
    number INTEGER NOT NULL,
    guideline TEXT NOT NULL,
    words TEXT NOT NULL,  -- The run's name and brief, as written and as `searchable` gives them.
    score INTEGER,
    failed TEXT NOT NULL,  -- A JSON list of criterion ids.
    passed INTEGER NOT NULL,
    passed_before INTEGER NOT NULL,  -- When it was made, or when the library was last checked.
    approved INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0,  -- 2 once its file is purged. The row stays, so that its number does.
    rating INTEGER,  -- The designer's own score.
    image TEXT NOT NULL DEFAULT '',  -- The hash of its content.
    standard TEXT NOT NULL DEFAULT ''
);
CREATE INDEX IF NOT EXISTS library_by_run ON library (run);
CREATE INDEX IF NOT EXISTS library_by_standard ON library (guideline, standard);
CREATE INDEX IF NOT EXISTS library_by_image ON library (image);

CREATE TABLE IF NOT EXISTS audits (
    id TEXT PRIMARY KEY,
    guideline TEXT NOT NULL,
    created TEXT NOT NULL,
    record TEXT NOT NULL
);

-- One entry for each paid request. It is written with the worst case before the request goes out.
CREATE TABLE IF NOT EXISTS ledger (
    id INTEGER PRIMARY KEY,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    job TEXT NOT NULL,
    batch TEXT NOT NULL,  -- Set until a pass over the batch has come to its end.
    run TEXT NOT NULL,
    usd REAL NOT NULL,
    settled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS ledger_by_job ON ledger (job);
CREATE INDEX IF NOT EXISTS ledger_by_run ON ledger (run);

-- Every text that a guideline has had.
CREATE TABLE IF NOT EXISTS versions (
    guideline TEXT NOT NULL,
    number INTEGER NOT NULL,
    saved TEXT NOT NULL,
    cause TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (guideline, number)
);

-- The studio's controls as they were left, without any key.
CREATE TABLE IF NOT EXISTS settings (id INTEGER PRIMARY KEY CHECK (id = 1), record TEXT NOT NULL);
