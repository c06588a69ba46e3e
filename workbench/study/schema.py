"""The tables of a study.

The format version is the number of migrations applied. Only ever append one, and put a study of the new
version beside the others in tests/workbench/studies.
"""

APPLICATION_ID = int.from_bytes(b"MTWB")
SYSTEM_ID = "(SELECT id FROM systems WHERE name = ?)"

_VERSION_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",  # Values are JSON.
    """CREATE TABLE categories (
        position INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL UNIQUE,
        key TEXT,
        operation TEXT,
        word_class TEXT,
        mqm TEXT,
        definition TEXT NOT NULL,
        example TEXT NOT NULL
    )""",
    """CREATE TABLE segments (
        number INTEGER PRIMARY KEY,
        source TEXT NOT NULL,
        refs TEXT NOT NULL,  -- JSON: a text or null for each reference
        document TEXT,
        domain TEXT,
        rank INTEGER NOT NULL,  -- Judges meet segments in the order of (rank, number).
        sampled INTEGER NOT NULL
    )""",
    "CREATE INDEX judging_order ON segments (sampled, rank, number)",
    """CREATE TABLE systems (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        added TEXT NOT NULL,
        origin TEXT NOT NULL  -- JSON
    )""",
    """CREATE TABLE outputs (
        system INTEGER NOT NULL REFERENCES systems,
        segment INTEGER NOT NULL REFERENCES segments,
        text TEXT NOT NULL,
        links TEXT,  -- JSON: pairs of a source span and an output span
        PRIMARY KEY (system, segment)
    )""",
    """CREATE TABLE revisions (
        id TEXT PRIMARY KEY,
        parent TEXT,
        time TEXT NOT NULL,  -- UTC, of fixed width, and later than the parent's
        segment INTEGER NOT NULL REFERENCES segments,
        mt TEXT NOT NULL,
        judge TEXT NOT NULL,
        system INTEGER REFERENCES systems,
        status TEXT NOT NULL,
        post_edit TEXT,
        errors TEXT NOT NULL,  -- JSON: objects whose "category" is a category's id
        settled INTEGER NOT NULL,
        note TEXT,
        seconds REAL,
        keystrokes INTEGER,
        extra TEXT  -- JSON
    )""",
    "CREATE INDEX threads ON revisions (segment, judge)",
    "CREATE INDEX drafts ON revisions (judge, time) WHERE status = 'draft'",
    """CREATE TRIGGER never_rewritten BEFORE UPDATE ON revisions
        BEGIN SELECT RAISE(ABORT, 'revisions are append-only'); END""",
    """CREATE TRIGGER never_deleted BEFORE DELETE ON revisions WHEN old.status != 'draft'
        BEGIN SELECT RAISE(ABORT, 'revisions are append-only'); END""",
    # The newest revision of each thread, and the drafts beside them.
    """CREATE VIEW heads AS
        SELECT * FROM revisions AS this
        WHERE status = 'draft' OR status != 'withdrawn' AND NOT EXISTS (
            SELECT 1 FROM revisions AS later
            WHERE later.segment = this.segment AND later.judge = this.judge
              AND later.mt = this.mt AND later.system IS this.system
              AND later.status != 'draft' AND (later.time, later.id) > (this.time, this.id)
        )""",
    # These two keep their rowids: without, SQLite 3.40 takes a key out of column order for damage.
    """CREATE TABLE assignments (
        segment INTEGER NOT NULL REFERENCES segments,
        judge TEXT NOT NULL,
        PRIMARY KEY (judge, segment)
    )""",
    """CREATE TABLE scores (
        system INTEGER NOT NULL REFERENCES systems,
        segment INTEGER NOT NULL REFERENCES segments,
        metric TEXT NOT NULL,
        value REAL NOT NULL,
        PRIMARY KEY (system, metric, segment)
    )""",
    """CREATE TABLE preferences (
        id TEXT PRIMARY KEY,
        parent TEXT,  -- The preference that this one takes the place of
        time TEXT,  -- UTC; null where an imported file does not say
        judge TEXT NOT NULL,
        segment INTEGER NOT NULL REFERENCES segments,
        first INTEGER NOT NULL REFERENCES systems,
        second INTEGER NOT NULL REFERENCES systems,
        outcome TEXT,  -- For the first system; null withdraws the parent
        ranking TEXT,  -- Shared by the pairs that come from one ranking of several outputs
        seconds REAL
    )""",
    """CREATE TRIGGER preference_never_rewritten BEFORE UPDATE ON preferences
        BEGIN SELECT RAISE(ABORT, 'preferences are append-only'); END""",
    """CREATE TRIGGER preference_never_deleted BEFORE DELETE ON preferences
        BEGIN SELECT RAISE(ABORT, 'preferences are append-only'); END""",
    """CREATE TABLE glossary (
        source TEXT NOT NULL UNIQUE,
        targets TEXT NOT NULL  -- JSON: the accepted translations
    )""",
    """CREATE TABLE originals (
        name TEXT NOT NULL,
        content BLOB NOT NULL,  -- An imported XLIFF file, byte for byte
        segments TEXT NOT NULL,  -- JSON: the segment number of each of its units
        system TEXT  -- The name of the system whose outputs are its targets
    )""",
    """CREATE TABLE causes (
        model INTEGER NOT NULL,  -- A digest of its version and its fixes
        error INTEGER NOT NULL,  -- A digest of the texts and the spans
        cause TEXT NOT NULL,  -- JSON
        PRIMARY KEY (model, error)
    )""",
    """CREATE TABLE statistics (
        metric TEXT NOT NULL,  -- Its signature
        digest INTEGER NOT NULL,  -- Of the texts that were compared
        counts BLOB NOT NULL,
        PRIMARY KEY (metric, digest)
    ) WITHOUT ROWID""",
)

MIGRATIONS = (_VERSION_1,)
