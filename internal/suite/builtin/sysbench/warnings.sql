\for n 1, :tables
\set table 'sbtest' || :n
SELECT concat(:'table', ' has ids up to ', coalesce(max(id), 0), ', but the run draws them up to ', :table_size,
              '; give it the -D table_size of the load, or load again after the mix insert')
FROM :"table" HAVING coalesce(max(id), 0) NOT BETWEEN 0.9 * :table_size AND 1.1 * :table_size;

SELECT concat(:'table', ' has no index; if its load was cut short, finish it with step p of bench-init')
WHERE NOT EXISTS (SELECT 1 FROM pg_catalog.pg_index WHERE indrelid = :'table'::regclass);
\endfor

\set next 'sbtest' || (:tables + 1)
SELECT concat('there is an ', :'next', ', but the run uses only the tables before it; give it the -D tables of the load')
FROM pg_catalog.pg_class WHERE relname = :'next' AND pg_catalog.pg_table_is_visible(oid);
