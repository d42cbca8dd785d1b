\set table any_table()
\set id any_id()
UPDATE :"table" SET k=k+1 WHERE id=:id;
