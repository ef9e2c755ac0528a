"""The schema, as the migrations that make it. Append to the list; never change an entry.

Each version has a fixture in tests/fixtures/stores. The `state` columns hold the JSON of `JobRecord`, `Task` and
`Build`, whose new fields have defaults, so adding one needs no migration.
"""

MIGRATIONS = [
    """
    CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, plan TEXT NOT NULL, state TEXT NOT NULL);
    CREATE TABLE workloads (
        id INTEGER PRIMARY KEY, engine TEXT NOT NULL, tvm TEXT NOT NULL, workload TEXT NOT NULL,
        target TEXT NOT NULL, device TEXT NOT NULL, threads INTEGER NOT NULL,
        UNIQUE (engine, tvm, workload, target, device, threads)
    );
    CREATE TABLE tasks (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, number INTEGER NOT NULL,
        workload INTEGER NOT NULL REFERENCES workloads, state TEXT NOT NULL,
        PRIMARY KEY (job, number)
    ) WITHOUT ROWID;
    CREATE TABLE sources (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, task INTEGER NOT NULL,
        computation TEXT NOT NULL, schedule TEXT,
        PRIMARY KEY (job, task)
    );
    CREATE TABLE points (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, trials INTEGER NOT NULL, seconds REAL NOT NULL,
        estimate_ms REAL NOT NULL, tasks_ms REAL NOT NULL
    );
    CREATE INDEX points_of_job ON points (job);
    CREATE TABLE records (
        id INTEGER PRIMARY KEY, workload INTEGER NOT NULL REFERENCES workloads,
        hash TEXT NOT NULL, schedule TEXT NOT NULL, features BLOB,
        UNIQUE (workload, hash)
    );
    CREATE TABLE measurements (
        id INTEGER PRIMARY KEY, job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, task INTEGER NOT NULL,
        record INTEGER NOT NULL REFERENCES records, kind TEXT NOT NULL, at REAL NOT NULL,
        tuning_seconds REAL NOT NULL, seconds REAL, verified INTEGER NOT NULL, cause TEXT, error TEXT, score REAL
    );
    CREATE INDEX measurements_of_job ON measurements (job);
    CREATE INDEX measurements_of_task ON measurements (job, task);
    CREATE INDEX measurements_by_speed ON measurements (job, task, seconds);
    CREATE INDEX measurements_of_record ON measurements (record, job);
    CREATE TABLE builds (
        id INTEGER PRIMARY KEY AUTOINCREMENT, job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
        pending INTEGER NOT NULL, state TEXT NOT NULL
    );
    CREATE INDEX builds_of_job ON builds (job);
    CREATE TABLE logs (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, number INTEGER NOT NULL,
        at REAL NOT NULL, level TEXT NOT NULL, task INTEGER, text TEXT NOT NULL,
        PRIMARY KEY (job, number)
    ) WITHOUT ROWID;
    CREATE TABLE history (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, at REAL NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL
    );
    CREATE INDEX history_of_job ON history (job);
    CREATE TABLE requests (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, result BLOB NOT NULL);
    """,
    """
    CREATE TABLE log_tasks (
        id INTEGER PRIMARY KEY, engine TEXT NOT NULL, workload TEXT NOT NULL, target TEXT NOT NULL,
        subject TEXT NOT NULL,
        UNIQUE (engine, workload, target)
    );
    CREATE TABLE log_records (
        id INTEGER PRIMARY KEY, task INTEGER NOT NULL REFERENCES log_tasks, identity TEXT NOT NULL,
        seconds REAL NOT NULL, schedule TEXT NOT NULL,
        UNIQUE (task, identity)
    );
    CREATE INDEX log_records_by_speed ON log_records (task, seconds);
    CREATE TABLE cursors (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, path BLOB NOT NULL, state TEXT NOT NULL,
        PRIMARY KEY (job, path)
    ) WITHOUT ROWID;
    CREATE TABLE receipts (name BLOB PRIMARY KEY, spec TEXT NOT NULL, job INTEGER NOT NULL) WITHOUT ROWID;
    """,
    "CREATE TABLE drained (device TEXT PRIMARY KEY) WITHOUT ROWID;",
    "ALTER TABLE measurements ADD COLUMN node TEXT;",
    """
    UPDATE jobs SET state = json_set(state, '$.recipe', 'default')
        WHERE state != '' AND json_extract(plan, '$.recipe') > 0 AND json_extract(state, '$.watch') IS NULL;
    UPDATE jobs SET plan = json_remove(json_set(plan, '$.revision', 0), '$.recipe');
    -- Their records fit only the engine's own kernels, and might not carry over to a model that is cut into layers.
    UPDATE jobs SET plan = json_set(plan, '$.spec.graph.layers', json('false'))
        WHERE json_extract(plan, '$.spec.engine') IN ('ansor', 'autotvm');
    UPDATE jobs SET state = json_insert(state, '$.best_build', (
        SELECT MAX(id) FROM builds WHERE job = jobs.id AND NOT pending AND json_extract(builds.state, '$.verified')
    )) WHERE state != '';
    UPDATE tasks SET state = json_insert(state, '$.backend', 'cpu')
        WHERE state != '' AND json_extract(state, '$.constructed');
    """,
    """
    UPDATE jobs SET state = json_set(state, '$.device', json((
        WITH named(name) AS (SELECT COALESCE(json_extract(state, '$.device'), 'cpu')),
            -- A tracker's address has no @, but a key may. So this cuts after the last one.
            parts(name, cut) AS (SELECT name, length(rtrim(name, replace(name, '@', ''))) FROM named)
        SELECT CASE
            WHEN json_extract(state, '$.watch') IS NOT NULL THEN json_object('type', 'log')
            WHEN name = 'cpu' THEN json_object('type', 'cpu')
            WHEN cut THEN json_object('type', 'rpc', 'key', substr(name, 1, cut - 1), 'tracker', substr(name, cut + 1))
            ELSE json_object('type', 'gpus', 'model', name)
        END FROM parts
    ))) WHERE state != '';
    """,
]
VERSION = len(MIGRATIONS)
