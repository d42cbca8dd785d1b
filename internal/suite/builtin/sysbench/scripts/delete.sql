\set table any_table()
\set id any_id()
DELETE FROM :"table" WHERE id=:id;
