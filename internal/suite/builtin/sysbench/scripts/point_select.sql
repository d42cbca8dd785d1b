\set table any_table()
\set id any_id()
SELECT c FROM :"table" WHERE id=:id;
