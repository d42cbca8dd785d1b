BEGIN;

\set table any_table()
\for n 1, :point_selects
  \set id any_id()
  SELECT c FROM :"table" WHERE id=:id;
\endfor

\set table any_table()
\set id any_id()
\set last :id + :range_size - 1
SELECT c FROM :"table" WHERE id BETWEEN :id AND :last;

\set table any_table()
\set id any_id()
\set last :id + :range_size - 1
SELECT SUM(k) FROM :"table" WHERE id BETWEEN :id AND :last;

\set table any_table()
\set id any_id()
\set last :id + :range_size - 1
SELECT c FROM :"table" WHERE id BETWEEN :id AND :last ORDER BY c;

\set table any_table()
\set id any_id()
\set last :id + :range_size - 1
SELECT DISTINCT c FROM :"table" WHERE id BETWEEN :id AND :last ORDER BY c;

COMMIT;
