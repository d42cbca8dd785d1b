\for n 1, :tables
\set table 'sbtest' || :n
SELECT setval(pg_get_serial_sequence(:'table', 'id'), :table_size);
\endfor
